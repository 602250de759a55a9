# Headers of a labelled table's columns.
text_headers: [text, sentence, utterance, query, question, request, input]
skill_headers: [skill, skill id, expected skill, label, intent, tool, expected]
argument_headers: [arguments, args, parameters, params, slots]

# A cell of a true-or-false argument.
"yes": ["true", "yes", "y", "on", "1"]
"no": ["false", "no", "n", "off", "0"]

# Words of the implementation, which a speaker does not say.
technical:
  [api, rpc, grpc, endpoint, json, protobuf, payload, http, sql, crud, schema, boolean, enum, array,
   string, callback, handler, backend, microservice, idempotent, base64, mime, glob, regex, uuid,
   recursive, recursively]

# An exclusion made of these words alone names nothing.
vague:
  [not, "no", none, n/a, do, does, don't, never, use, used, this, it, is, be, to, for, in, of, on, or,
   and, the, a, an, any, all, skill, tool, apply, applicable, suitable, intended, other, others,
   otherwise, anything, everything, something, else, unrelated, irrelevant, inappropriate, general,
   misc, etc, case, cases, situation, situations, scenario, scenarios, purpose, purposes, thing,
   things, task, tasks, request, requests, question, questions, operation, operations]
