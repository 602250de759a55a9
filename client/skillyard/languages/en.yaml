# The keys are explained in zh.yaml.
synonyms:
  pls: please
  plz: please
  whats: what's
  dont: don't

patterns:
  correction:
    - '^(?:no, ?)?not [^,;]+, ?(?:but|i mean) '
  connective:
    - '(?:[,;.] ?| )(?:and then|and also|after that,?) '
    - '[,;.] ?then '
  polite:
    - '(?:please,? )?(?:can|could|would|will) you (?:please |kindly )?(?P<request>.+?)[?.!]*'
  neutral:
    - '\bdo(?: not|n''t) (?:know|forget|disturb|understand|remember)\b'
    - '(?:\bnot|n''t) (?:working|responding)\b'
  choice_question:
    - '\bor not\b'
  question:
    - '^(?:what|who|whom|whose|when|where|which|why|how|is|are|am|was|were|does|did|has|had)\b'
    - '^(?:do|have|can|could|should|shall|may|must|will|would) (?:i|we|you|they|it|the|this|that)\b'
    - '^(?:should|can|will|would)\b|\bwhether\b|^(?:please )?(?:tell me|show|check|look up|i wonder)\b'
  negated:
    - '\b(?:don''t|do not|never|no need|must not|mustn''t|should not|shouldn''t|let''s not|hold off|avoid)\b'
  doubtful:
    - '\b(?:not|cannot|no|nobody|without)\b|n''t\b'
    - '\b(?:if|unless|suppose|supposing|assuming|imagine|in case|whenever|when|once|until|maybe|might)\b'
    - '\b(?:already|was|were|been|said|thinking)\b|^(?:i|we|he|she|they|someone) (?:just |have )?(?:set|shut|\w+ed)\b(?<!need)'
  affirmative:
    - '^(?:y|yes|ok|okay|confirm|confirmed|go ahead|do it)[.!]*$'
  negative:
    - '^(?:n|no|cancel|never mind|don''t)[.!]*$'

replies:
  and: ', '
  or: ', '
  between: '; '
  value: '{label} {value}'
  call: '{skill} ({values})'
  done: '{skill}: done.'
  done_with: '{skill}: {values}.'
  empty: '{skill}: nothing found.'
  replayed: 'That confirmation was used before, so nothing ran again. The outcome then: {reply}'
  failed: '{call} failed: {failure}'
  unknown: 'The outcome of {call} is unknown. Check by hand before trying again. ({failure})'
  unbound: '{call}: no code is bound to this skill, so nothing ran.'
  not_run: 'Not run: {text}'
  decided: '{call}: not run.'
  confirm: 'About to run: {call}. Confirm?'
  cancelled: 'Cancelled, and not run: {text}'
  clarify: 'I am not sure, so nothing ran. Did you mean: {offers}?'
  clarify_not_a_command: 'That does not sound like a command, so nothing was changed. For "{skill}", say it as a command.'
  offer: '{number}. {skill}'
  reject: 'No skill fits that, so nothing ran.'
  negation: 'Understood. Nothing ran.'
  ask_argument: '{skill} did not run: {problems}.'
  missing: 'please give the {label}{expected}'
  wrong_type: 'the {label} cannot be {actual}{expected}'
  out_of_range: '{label} {actual} is out of range{expected}'
  unknown_choice: 'there is no {label} "{actual}"{expected}'
  ambiguous: 'there is more than one {label} ({actual}); please give one'
  inexact: '"{actual}" is not an exact {label}; please give the new value{expected}'
  unused: 'this skill has no use for "{actual}"; leave it out or put it another way'
  expected: ' ({expected})'
  range: '{low} to {high}'
  minimum: 'at least {low}'
  maximum: 'at most {high}'
  unit.celsius: '°C'
  unit.fahrenheit: '°F'
  unit.percent: '%'
  unit.rpm: ' rpm'
  unit.second: ' s'
  unit.minute: ' min'
  unit.hour: ' h'
  unit.day: ' days'
  unit.kilopascal: ' kPa'
