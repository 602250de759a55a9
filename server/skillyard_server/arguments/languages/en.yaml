# The keys are explained in zh.yaml.
units:
  celsius: [c, °, degree, degrees, celsius, degrees c, degrees celsius]
  fahrenheit: [f, fahrenheit, degrees f, degrees fahrenheit]
  rpm: [rpm]
  percent: [percent]
  second: [s, sec, secs, second, seconds]
  minute: [min, mins, minute, minutes]
  hour: [h, hr, hrs, hour, hours]
  day: [day, days]
  kilopascal: [kpa]
  megapascal: [mpa]
  pascal: [pa]
  bar: [bar]

patterns:
  idiom: []
  before_old_value: ['\bfrom $']
  after_old_value: [' (?:up |down )?to\b']
  before_inexact:
    - '\b(?:by|about|around|roughly|approximately|nearly|almost|least|most|over|under|above|below|than|up|down|plus|minus|negative|add|another|extra|times|between) $'
    - '\b(?:increase|decrease|raise|lower|reduce|drop|extend|shorten)\b(?!.*\bto $).*$'
  after_inexact:
    - ' ?(?:or so|ish|more|less|higher|lower|faster|slower|longer|times|later|ago|per|and a|hundred|thousand|million)\b'
  after_bare: [' ?(?:please|now|on|for|thanks)\b']
  time:
    - '\b(?:today|tomorrow|yesterday|tonight|later|noon|midnight|after|before|every|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b'
    - '\b(?:next|last|this) (?:week|month|year|morning|afternoon|evening|night)\b|\bin an? (?:hour|minute|while)\b'
  scope: ['\b(?:except|besides|all|other|others|next to)\b']
  filler:
    - '\b(?:please|thanks|could|can|would|you|me|now|the|a|an|of|for|to|from|at|set|change|make)\b'
  exclusion: ['(?i:\b(?:not for|do not use|don''t use|never use)\b[^.;\n]+)']
  not_for: ['(?i:^(?:not for|(?:do not|don''t|never) use(?: this tool| this| it)?(?: for| to| when)?|not) )']
