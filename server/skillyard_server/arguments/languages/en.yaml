# The keys are explained in zh.yaml.
numbers:
  small: {zero: 0, nought: 0, one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10,
          eleven: 11, twelve: 12, thirteen: 13, fourteen: 14, fifteen: 15, sixteen: 16, seventeen: 17,
          eighteen: 18, nineteen: 19, twenty: 20, thirty: 30, forty: 40, fifty: 50, sixty: 60, seventy: 70,
          eighty: 80, ninety: 90}
  ordinals: {first: 1, second: 2, third: 3, fourth: 4, fifth: 5, sixth: 6, seventh: 7, eighth: 8, ninth: 9,
             tenth: 10, eleventh: 11, twelfth: 12, thirteenth: 13, fourteenth: 14, fifteenth: 15, sixteenth: 16,
             seventeenth: 17, eighteenth: 18, nineteenth: 19, twentieth: 20, thirtieth: 30}
  scales: {dozen: 12, dozens: 12, doz: 12, dz: 12, dzs: 12, hundred: 100, thousand: 1000, k: 1000, lakh: 100000, million: 1000000, crore: 10000000,
           billion: 1000000000, trillion: 1000000000000}

units:
  celsius: [c, °, degree, degrees, deg, celsius, centigrade, degc, deg c, degrees c, degree celsius, degrees celsius]
  fahrenheit: [f, °, degree, degrees, deg, fahrenheit, degf, deg f, degrees f, degrees fahrenheit]
  kelvin: [kelvin, kelvins]
  rpm: [rpm, rev/min, revs, revolutions per minute]
  percent: [percent, per cent, pct, percentage, '%rh']
  ppm: [ppm]
  millisecond: [ms, msec, millisecond, milliseconds]
  second: [s, sec, secs, second, seconds]
  minute: [m, min, mins, minute, minutes]
  quarter_hour: [quarter of an hour, quarters of an hour, quarter hour]
  hour: [h, hr, hrs, hour, hours]
  day: [d, day, days]
  week: [wk, wks, week, weeks]
  fortnight: [fortnight, fortnights]
  month: [month, months]
  quarter: [quarters]
  year: [yr, yrs, year, years]
  pascal: [pa, pascal, pascals]
  hectopascal: [hpa]
  kilopascal: [kpa, kilopascal, kilopascals]
  megapascal: [mpa, megapascal, megapascals]
  millibar: [mbar, millibar]
  bar: [bar, bars]
  atmosphere: [atm]
  psi: [psi]
  micrometre: [μm, um, micron, microns, micrometer, micrometers]
  millimetre: [mm, millimeter, millimeters, millimetre, millimetres]
  centimetre: [cm, centimeter, centimeters, centimetre, centimetres]
  metre: [m, meter, meters, metre, metres]
  kilometre: [km, kilometer, kilometers, kilometre, kilometres]
  inch: [inch, inches]
  foot: [ft, foot, feet]
  mile: [mile, miles]
  square_metre: [m2, m², square meters, square metres]
  milligram: [mg, milligram, milligrams]
  gram: [g, gram, grams]
  kilogram: [kg, kgs, kilo, kilos, kilogram, kilograms]
  tonne: [t, tonne, tonnes, ton, tons]
  pound: [lb, lbs, pound, pounds]
  millilitre: [ml, milliliter, milliliters, millilitre, millilitres]
  litre: [l, liter, liters, litre, litres]
  cubic_metre: [m3, m³, cubic meter, cubic meters, cubic metres]
  millilitre_per_minute: [ml/min]
  litre_per_hour: [l/h, liters per hour, litres per hour]
  litre_per_minute: [l/min, lpm, liters per minute, litres per minute]
  litre_per_second: [l/s, liters per second, litres per second]
  cubic_metre_per_hour: [m3/h, m³/h, cubic meters per hour, cubic metres per hour]
  cubic_metre_per_minute: [m3/min, m³/min]
  millimetre_per_second: [mm/s]
  millimetre_per_minute: [mm/min]
  metre_per_minute: [m/min, meters per minute, metres per minute]
  metre_per_second: [m/s, meters per second, metres per second]
  kilometre_per_hour: [km/h, kph, kilometers per hour, kilometres per hour]
  mile_per_hour: [mph, miles per hour]
  milliampere: [ma, milliamp, milliamps]
  ampere: [a, amp, amps, ampere, amperes]
  millivolt: [mv, millivolt, millivolts]
  volt: [v, volt, volts]
  kilovolt: [kv, kilovolt, kilovolts]
  milliwatt: [mw, milliwatt, milliwatts]
  watt: [w, watt, watts]
  kilowatt: [kw, kilowatt, kilowatts]
  megawatt: [mw, megawatt, megawatts]
  watt_hour: [wh]
  kilowatt_hour: [kwh, kilowatt hours]
  hertz: [hz, hertz]
  kilohertz: [khz]
  megahertz: [mhz]
  newton: ['n', newton, newtons]
  kilonewton: [kn]
  newton_metre: [nm, n·m, n.m, newton meters, newton metres]
  degree: [°, degree, degrees, deg]
  decibel: [db, decibel, decibels]
  yuan: [yuan, rmb, cny]
  fen: [fen]
  dollar: [dollar, dollars, usd, us dollars, bucks, $, us$]
  cent: [cent, cents, ¢]
  euro: [euro, euros, eur, €]
  euro_cent: [cent, cents]
  pound_sterling: [gbp, £, pound, pounds, british pounds, pounds sterling]
  penny: [pence]
  yen: [yen, jpy, japanese yen, ¥]
  hong_kong_dollar: [hkd, hk$, hong kong dollars, $]
  taiwan_dollar: [twd, nt$, $]
  singapore_dollar: [sgd, s$, singapore dollars, $]
  australian_dollar: [aud, a$, au$, australian dollars, $]
  canadian_dollar: [cad, c$, ca$, canadian dollars, $]
  swiss_franc: [chf, swiss francs]
  korean_won: [krw, ₩]
  rupee: [inr, ₹, rupee, rupees]
  rouble: [₽, rouble, roubles, ruble, rubles]
  baht: [thb, ฿, baht]
  dong: [vnd, ₫]
  piece: [pc, pcs, piece, pieces, unit, units, item, items, row, rows, count, people, copies]
  box: [box, boxes, carton, cartons]
  bag: [bag, bags]
  pallet: [pallet, pallets]
  batch: [batches]
  case: [cases]
  drum: [drum, drums]
  bottle: [bottle, bottles]
  can: [cans]
  roll: [roll, rolls]
  set: [sets]
  bundle: [bundle, bundles]

measures:
  money:
    price: '\b(?:price|unit cost)\b|(?<=[\ds] )(?:each|apiece)(?=$|[,;.])'
    amount: '\b(?:amount|total|cost|fee)\b'
    discount: '\bdiscount\b'
    balance: '\bbalance\b'
    tax: '\btax\b'
  count: {count: '\b(?:quantity|qty|amount|total)\b'}
  temperature: {temperature: '\btemp(?:erature)?\b'}
  share: {humidity: '\bhumidity\b', brightness: '\bbrightness\b'}
  pressure: {pressure: '\bpressure\b'}
  voltage: {voltage: '\bvoltage\b'}
  frequency: {frequency: '\bfrequency\b'}
  mass: {weight: '\bweight\b'}
  length: {length: '\blength\b', width: '\bwidth\b', height: '\bheight\b', thickness: '\bthickness\b', depth: '\bdepth\b', diameter: '\bdiameter\b', radius: '\bradius\b'}

patterns:
  minus: ['(?<![a-z])(?:minus|negative) ']
  half_after_unit: [' and a half\b']
  # The M of 10M may be a unit or a million.
  maybe_scale: ['(?<![a-z])[mgt]$']
  before_unit: ['(?: (?:whole|full|entire))?']
  between_terms: [',? (?:and )?']
  before_measured: ['(?: (?:is|of|to|at)|[:=])? ']
  after_measured: [' (?:as the )?(?:unit )?']
  currency_field: ['currency']
  no_money_prefix: ['[a-z ]{4,}|yen']
  stated_unit: ['(?<= in )(?:us dollars|[a-z]+)\b|(?<= )(?:usd|cny|rmb|eur|gbp|jpy|cents|fen|yuan|dollars)$']
  idiom: ['\b(?:the|this|that|which|no|any|each|every|another|last|next|other|new) one\b(?![ -](?:hundred|thousand|million|hour|minute|day|week|month|year))', '\bone of\b|(?<!\d )\bdozens of\b|\ba second (?=[a-z])(?!later|ago)']
  before_value: ['\b(?:to|at|of|is) ']
  after_bare: [' (?:please|now|on|for|thanks|and|at|in|with|as|then|instead)\b']
  before_inexact:
    - '\b(?:by|about|around|roughly|approximately|approx\.?|nearly|almost|up|down|plus|add|another|extra|times|few|several|couple(?: of)?|every) '
    - '\b(?:increase|decrease|raise|lower|reduce|drop|extend|shorten|boost|bump|cut|subtract|slow)\b(?!.*\bto $).*'
  after_inexact:
    - '[ -]?(?:or so|ish|odd|more|less|fewer|higher|lower(?! limit)|faster|slower|longer|shorter|hotter|colder|warmer|cooler|fold|later|ago|per|and a|below zero|pairs?|hundreds|thousands|millions|halves|thirds?|fourths?|fifths?|tenths?|over \d+|out of)\b'
    - '(?<=\d)[a-z]| times (?:as|the|faster|more)\b'
  before_at_least: ['(?<!no )(?<!not )\b(?:at least|over|above|(?:more|greater|higher) than) |\bno less than ']
  before_at_most: ['\b(?:at most|under|below|(?:less|lower|fewer) than|not? (?:more than|over|above)) ']
  after_at_least: [' or (?:more|above|higher)\b']
  after_at_most: [' or (?:less|fewer|below|lower)\b']
  no_change: ['\blower (?:limit|bound|threshold)\b']

  range: [' (?:to|through|until) ']
  list: [',? (?:and|&) ']
  replacing: [' (?:up|down) to | ?(?:->|→) ?']
  to: [' to ']
  before_old_value: ['\bfrom ']
  before_source: ['\bfrom (?:the )?']
  before_destination: ['\b(?:to|into|until) (?:the )?']

  before_trailing_label: [' (?:(?:as|for) (?:the )?)?']
  before_label: [' (?:(?:and|with|the) )*']
  before_bare_label: ['\b(?:with|the) ']
  label_link: [' (?:is|as|to|of|saying|says|reads|should be)\b[: ]{1,2}']
  after_noun: [' (?:for|on|in|at|from|about|and|or|please)\b']
  no_label: ['the|of|to|a|an|in|for|is|new|set|value|from']
  because: ['\b(?:because(?: of)?|due to) ']

  id_field: ['(?:^| |(?<=[^\x00-\x7f]))(?:ids?|no|code|sku|serial)$|\w (?:numbers?|num)$|^(?:work )?(?:order|ticket)s?$']
  id_suffix: [' ?\b(?:ids?|no|code|numbers?|num)$', '^work ']
  target_field: ['\b(?:device|machine|equipment|line|zone|area|room|warehouse|station|host|server)s?$|^targets?$']
  prose_field: ['\b(?:notes?|reason|description|comments?|message|content|text|body|remarks?|details|summary|symptom)\b']
  reason_field: ['\b(?:reason|cause)\b']
  start_field: ['\b(?:start|begin|since|from|min|minimum|low|lower|after)\b']
  end_field: ['\b(?:end|until|due|deadline|max|maximum|high|upper|before)\b|^to\b']
  source_field: ['\b(?:source|src|origin)\b']
  destination_field: ['\b(?:destination|dest|dst|target)\b']
  threshold_field: ['\bthreshold\b']
  delay_field: ['\b(?:delay|countdown)\b']
  switch_field: ['^(?:is )?(?:on|enabled?|active|state|power|switch)$']
  named_unit: ['\b(?:(?:milli)?seconds|secs|minutes|mins|hours|days|weeks|months|ms|kg|mm|cm|km|kpa|mpa|ml|kw|kwh)$']

  before_id: ['s?(?: (?:number|no\.?|id))?(?: is)?:? ?#?']
  no_code: ['(?:q[1-4]|h[12]|x\d+|[fc]y\d+|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*-?\d+|[a-z]+day[-\d])(?:\b|(?<=[-\d]))']

  before_excluded: ['\b(?:except|excluding|but not|other than|not|without)(?: for)?(?: the)? ']
  item_after: [',? (?:and|&) \d{1,6}(?=$|[,;.!]| (?:and|to|for|off|on|now|please)\b)']
  numbers_only: ['(?:number |no\.? ?|#)\d{1,6}\.?']

  switch_affix: ['^(?:whether (?:or not )?(?:to )?|is |should )?(?:(?:include|enable|use|with|has|allow|send)(?: the)? )?| (?:enabled|on|flag)$|^(?:on|enabled?|active|state|switch)$']
  switch_gap: [' (?:(?:the|a|an|any|\ufffc+(?:''s)?) )*']
  with_on: ['\b(?:with|include|including|use|allow)']
  with_off: ['\b(?:without|no|non|not|exclude|excluding|skip|(?:don''t|do not)(?: (?:include|use|send|allow))?)-?']
  verb_on: ['\b(?:(?:turn|switch) on|enable|activate|start)\b|\bon(?=[,.!]|$| please)']
  verb_off: ['\b(?:(?:turn|switch|shut) off|disable|deactivate|stop|off)\b']
  after_on: ['(?: (?:to|is)|[:=])? ?(?:on(?=[,;.!]|$| (?:for|and|please))|(?:true|yes|enabled)\b)']
  after_off: ['(?: (?:to|is)|[:=])? ?(?:off|false|no|disabled|not needed)\b']
  after_negated: [' (?:is ?n[o'']t|not)\b']
  negation: ['\b(?:not|never|no|without)\b|n''t\b']
  switch_scope: ['\b(?:and|but)\b']
  answer_on: ['(?:yes|yeah|yep|y|sure|ok|okay|true|on|enabled?)(?:,? please)?']
  answer_off: ['(?:no|nope|n|false|off|disabled?)(?:,? thanks)?']

  time_glue: [' ?[,/@-]? ?(?:(?:of|on|at|in|from|between|for) )?(?:the )?']
  time_range: [',? (?:to|through|thru|till?|until|up to) (?:the )?']
  time_and: [' and (?:the )?']
  before_between: ['\bbetween (?:the )?']
  before_vague_time:
    - '(?<!how )(?<!what )\b(?:about|around|roughly|approximately|circa|near|early|earlier|late|later|mid|after|except|not|than|every|each|same)(?: (?:in|on|at))?[ -](?:the )?'
    - '\b(?:end|start|beginning|middle|rest|remainder|remaining|half|part|days?|weeks?|months?|close) (?:of|before|after|from) (?:the )?'
    - '\b(?:next|last|following|previous|past|coming)[ -]|\bminutes? to '
  after_vague_time: ['[ -]?(?:or so|ish|or (?:later|earlier|after|before)|and (?:later|after)|onwards?)\b', ' ?(?:utc|gmt|[ecmp][sd]?t|cet|bst|z)\b']
  before_since: ['\b(?:since|starting(?: from| on| at)?|as of) (?:the )?']
  after_since: [' (?:so far)\b']
  before_until: ['\b(?:by|until|till|through|up to|no later than) (?:the )?']
  before_deadline: ['\b(?:before|prior to) (?:the )?']
  moving: ['\b(?:move|change|reschedule|postpone|push|shift|bring)\b']
  looks_back: ['\b(?:histor|record|logs?\b|logged|report|export|past\b|statistic|sales|alarms)']
  takes_note: ['\b(?:record|log|export)s?\b']
  owning: ["'s"]
  looks_ahead: ['\b(?:schedul|plan(?:s|ned)?\b|book|forecast|upcoming|remind|due\b|reserv|deadline)']

  time: ['\b(?:later|after|before|every|soon|in a while)\b']
  scope: ['\b(?:except|besides|other|others|next to)\b']
  all: ['\b(?:all|every)\b']
  filler:
    - '\b(?:please|thanks|could|can|would|you|me|now|urgent|urgently|the|a|an|of|for|to|from|at|set|change|make)\b'
  setting: ['\b(?:set|change|make|to)\b']
  exclusion: ['(?i:\b(?:not for|do not use|don''t use|never use)\b[^.;\n]+)']
  not_for: ['(?i:^(?:not for|(?:do not|don''t|never) use(?: this tool| this| it)?(?: for| to| when)?|not) )']
