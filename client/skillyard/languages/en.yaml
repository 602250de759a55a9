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
    - '(?:(?:please|hi|hey|ok),? )?(?:can|could|would|will) you (?:please |kindly )?(?!really|ever|even|still|rather)(?P<request>.+?)[?.!]*'
    - '(?P<request>.+?),? (?:can|could|would|will) you(?: please)?[?.!]*'
  neutral:
    - '\bdo(?: not|n''t) (?:forget|disturb)\b'
    - '(?:\bnot|n''t) (?:working|responding)\b'
    - '\bno\.? ?(?=\d)|\bat once\b'
  choice_question:
    - '\bor not\b'
  lookup:
    - '^(?:what(?:''s| is| are)|how (?:much|many|hot|fast|high))\b'
    - '^(?:please )?(?:tell me|show|check|look up|find out|see|explain|describe|verify|confirm that)\b'
  question:
    - '\b(?:what|who|whom|whose|where|which|why|how|whether|wonder|wondering|know|any idea)\b'
    - '(?:^|[,;] ?)(?:(?:so|and|but|hey|ok) )?(?:is|are|am|was|were|does|did|has|had|should|shall|can|could|will|would)\b'
    - '\b(?:do|does|did|have|is|can|could|should|shall|may|must|will|would) (?:i|we|you|they)\b|\b(?:is|was) it\b'
    - '\b(?:right|correct)$|^(?:ok|okay|safe|possible|steps|way) to\b'
    - '^(?:do|have|may|must) (?:the|this|that)\b|^(?:when \w+ (?:i|we|you|it|the|my)|when (?:is|was|did|does|will)|recommend|suggest|advise|say)\b'
  negated:
    - '\b(?:don''t|do not|never|no need|must not|mustn''?t|should not|shouldn''?t|let''s not|hold off|avoid|refrain)\b'
  doubtful:
    - '\b(?:not|cannot|no|nobody|neither|without|forbidden|either)\b|n''t\b|\b(?:ca|wo|did|does|is|was|has|have|could|would)nt\b'
    - '\b(?:if|unless|suppose|supposing|assuming|imagine|in case|whenever|provided|as soon as|hypothetically|for example|kidding|joking)\b'
    - '^(?:cancel|undo|abort|skip) (?:the )?(?:stop|start|shut|sett|chang)'
  report:
    - '\b(?:when|once|until|before you|yesterday [a-z]+ set|got|thanks? (?:you )?for|after(?! \d)|maybe|perhaps|probably|might|already|was|were|been|said|says|told|think|thinking|considering)\b'
    - '\b(?:i|we|he|she|they)(?:''ll|''ve| will| am going to|''m going to|''re going to| plan to)\b|\b(?:he|she|they|someone|somebody)\b'
    # A subject before "set", or a verb in the past. "speed" and "need" are neither.
    - '^(?:the )?(?!(?:please|kindly|now|just|and|also|ok|okay|hey|hi|first|go|quickly|immediately) )[a-z]+ (?:just |have )?(?:set|shut)\b'
    - '(?<!the )\b[a-z]{2,}[a-df-z]ed (?:the|it|a|an|to|at|[a-z]+[ -]\d+)\b|(?<!as )\b[a-z]{2,}[a-df-z]ed$|^(?:setting|stopping|starting|changing)\b'
    - '^[^,;]*\b(?:is|are|has|had|runs|stays|reads|shows|would)\b(?! like)[^,;]*$'
  affirmative:
    - '^(?:(?:yes|y|okay|ok|confirmed|confirm|go ahead|do it)(?:,? please)?\b[ ,.!]*)+$'
  negative:
    - '^(?:(?:no|n|cancel|never mind|don''t)(?:,? thanks)?\b[ ,.!]*)+$'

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
  unknown_field: 'this skill has no use for "{actual}"'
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
