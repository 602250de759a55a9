# Headers of a labelled table's columns.
text_headers: [text, sentence, utterance, query, question, request, input]
skill_headers: [skill, skill id, expected skill, label, intent, tool, expected]
argument_headers: [arguments, args, parameters, params, slots]

# A cell of a true-or-false argument.
"yes": ["true", "yes", "y", "on", "1"]
"no": ["false", "no", "n", "off", "0"]
