# The keys are explained in zh.yaml.
variants: {}

synonyms:
  pls: please
  plz: please
  whats: what's
  dont: don't

words:
  'yes': 'yes|yeah|yep|y|sure|okay|ok'
  'no': 'no|nope|n'
  please: 'please|kindly'

patterns:
  correction:
    - '^(?:no, ?)?not [^,;]+, ?(?:but|i meant?) '
    - '^(?:(?:no|nope|oops|sorry|wait|wrong|actually)[,;.!]+ ?)+(?:i meant? |it should be )?|^(?:no |sorry )?i meant? '
    - '^{yes},? but (?:i meant? |it should be |it''s )?'
  note:
    - '\b(?:note|reason|comment|description|remark) ?:.*'
  pause:
    - '(?<!\d), ?|,(?!\d) ?|; ?|\band '
  continuing:
    - '^(?:and|also)\b'
  showing:
    - '\b(?:show|list|export|download|check|get|give me|display|read)\b'
  connective:
    - '(?:[,;.] ?| )(?:and then|and also|after that,?) '
    - '[,;.] ?then '
  polite:
    - '(?:(?:please|hi|hey|ok),? )?(?:can|could|would|will) you (?:please |kindly )?(?!really|ever|even|still|rather)(?P<request>.+?)(?<![?.!])[?.!]*'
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
  courtesy:
    - '^(?:{please} |i want to |i need to )+'
  dictating:
    - '^[a-z]+ [^,;]+ (?:saying|that says|to say)(?: that)? $'
  state: []
  afterthought:
    - '[,;.!].|\b(?:never mind|cancel|already|if|unless|was|has been)\b'
  retraction:
    - '(?:\bnot|n''t|\bno longer) (?:needed|necessary|allowed)\W*$'
  affirmative:
    - '^(?:(?:{yes}|yup|confirmed|confirm|go ahead|go on|go for it|continue|proceed|(?:please )?do it|please do|all ?right|fine|correct|of course|sounds good|no problem|got it|uh-huh)(?:,? (?:please|thanks|thank you))?\b[ ,.!👌👍]*){1,6}$'
  besides:
    - '^(?:and )?(?:also|then),? |^and '
  qualifying:
    - '\b(?:first|before|wait|later|cancel|undo|instead)\b'
  second_thoughts:
    - '^(?:never mind|on second thoughts?),? (?=make it|use )'
  edit:
    - '(?:no, ?)?not (?P<gone>[^,;]{1,40}?), ?(?:but|i meant?) (?P<added>[^,;]{1,40}?)[.!]*'
    - '(?:replace|swap) (?P<gone>[^,;]{1,40}?) (?:with|for) (?P<added>[^,;]{1,40}?)[.!]*'
    - '(?:but )?(?:except(?: for)?|without|not|remove|skip|leave out) (?P<gone>[^;]{1,40}?)[.!]*'
    - '(?:and )?(?:also )?(?:add|plus|include) (?P<added>[^;]{1,60}?)(?:,? (?:too|as well))?[.!]*'
    - '(?:and )?(?P<added>[^;]{1,60}?),? (?:too|as well)[.!]*'
  not_that:
    - 'not (?P<part>[^,;]{1,40}?)[.!]*'
  all_of_them:
    - '(?:(?P<verb>[a-z]+) )?(?:both|all(?: (?P<count>\d{1,2}))?)(?: of them)?(?:,? please)?[.!]*'
  both:
    - '\bboth\b'
  verdict:
    - '^(?:fine|correct|no problem)'
  going_on:
    - '^(?:(?:yes|go on|go ahead|continue|proceed|confirm|do it|1)(?: anyway|,? please)?\b[ ,.!]*)+$'
  negative:
    - '^(?:(?:{no}|cancel|never mind|don''t|neither|none)(?: of (?:them|those|these))?(?:,? thanks)?\b[ ,.!]*)+$'
  cancellation:
    - '^(?:no,? )?(?:(?:cancel|never mind|forget|abort)(?: it| that)?\b[ ,.!]*)+$'
    - '^(?:(?:never mind|forget it),? (?:don''t|do not|no need)\b[^,;]*|not now|don''t bother|no need)[.!]*$'
  refusal:
    - '^(?:no,? |actually,? )?(?:don''t|do not|no need to) (?P<verb>[a-z]+)(?: (?:it|that|one|anything))?(?: yet| now| after all)?[.!]*$'
  none:
    - '^(?:nothing|there is none|there isn''t one)[.!]*$'
  waiting:
    - '^(?:(?:wait|hold on|hang on|(?:just )?(?:a|one) (?:moment|minute|second|sec)|let me (?:think|see|check)|i don''t know|not sure|hm+|um+|huh|what|thanks|thank you)\b[ ,.!?]*)+$'
  place:
    - '(?:the |number |option |#)?(?P<place>\d{1,2}|one|two|three|first|second|third|fourth|fifth|last|former|latter)(?: one)?(?:,? please)?[.!]*'
  pointing:
    - '^(?:the|i meant?|i want(?: to)?) |(?: one|,? please|[.!]){1,16}$'
  linking:
    - '\b(?:the|one|in|on|at|from|of|who is)\b'
  padding:
    - '\b(?:it''s|it|is|the|to|on|at|for|make|set|change|use|should be|instead|please|thanks|then|just|actually)\b'
  new_value:
    - '\b(?:to|at)\b'
  follow_up:
    - '(?:and |ok,? )?(?:what|how) about (?:the |its )?(?P<part>[^,;]{1,40}?)\??'
    - 'and (?:the |its |for |on )?(?P<part>[^,;]{1,40}?)\?'
  same_period:
    - '^(?:the )?same period (?:of )?(?:last|previous|prior) year$'
  leaning:
    - '^(?:and|now|only|just|by|per|same|what about|how about|break|switch|make)\b|\b(?:instead|only)[.!?]*$'
  refining:
    - '\b(?:and|now|only|by|per|same|but|show|me|that|break|down|group|switch)\b|\?'
  any_value:
    - '\b(?:all|any|every) \ufffcs?'
  everywhere:
    - '\b(?:everywhere|nationwide|(?:the )?(?:whole|entire) (?:plant|site|company|country))\b'
  everything:
    - '\b(?:overall|in total|everything)(?=\??$)'
  place_label:
    - '(?:^|[ _])(?:workshop|plant|region|area|zone|line|team|store|site|warehouse|room|city|department|device|machine|vehicle|person|employee)s?(?:[ _]id)?$'
  excluding:
    - '\b(?:except|excluding|outside|other than|apart from)\b'
  help:
    - '^(?:help|menu|what (?:can|do) you do)[.!?]*$'
  next_page:
    - '^(?:(?:show|me|go to|the) ){0,3}(?:next(?: page)?|more|continue|go on|the rest|what else|any more)(?:,? please)?[.!?]*$'
  previous_page:
    - '^(?:(?:show|me|go to|the) ){0,3}(?:previous(?: page)?|(?:go )?back)(?:,? please)?[.!?]*$'
  last_page:
    - '^(?:(?:show|me|go to|the) ){0,3}last page(?:,? please)?[.!?]*$'
  page_number:
    - '(?:(?:show|me|go to) ){0,2}page (?P<page>\d{1,5})(?:,? please)?[.!?]*'
  page_word:
    - '\bpage\b'
  likewise:
    - '(?:and |now )?(?:do )?(?:the )?same (?:for|on|with) (?P<part>[^,;]{1,40}?)[.!]*'
    - '(?:and )?(?P<part>[^,;]{1,40}?),? (?:too|as well)[.!]*'
  pronoun:
    - '\b(?:that|this) (?:machine|device|one)\b'
  person:
    - '\b(?:him|her|his|them|their)\b'
  several:
    - '\b(?:them|their)\b'
  requesting:
    - '^please\b'
  inbox:
    - '\b(?:(?:waiting|waits?|pending) (?:for|on) me(?: to \w+(?: off)?)?|(?:needs?|needing|requires?|requiring|awaits?|awaiting|waiting (?:for|on)|pending|for) my (?:approval|sign-?off|review|signature|decision|ok))\b'
    - '\b(?:(?:for me|i (?:need|have)|anything|something|what''s left|requests?|left) to (?:approve|review|sign off)|(?:pending|open|outstanding|waiting) (?:approvals|requests)|approvals? (?:queue|inbox)|approvals (?:are )?(?:pending|waiting))\b'
  refusing:
    - '\b(?:reject|refuse|deny|decline|veto|turn(?=.* down\b)|send(?=.* back\b))\b'
  stopping:
    - '\b(?:cancel|withdraw|stop|abort|kill|retract|terminate|halt|scrap|(?:call(?=.* off\b))|take(?=.* back\b))\b'
  decided:
    - '\b(?:approved|rejected|refused|denied|declined|signed off|granted|still (?:pending|waiting)|authori[sz]ed|(?:go|gone|went|get|got) through)\b'
  approving:
    - '\b(?:approve|authori[sz]e|sign off(?: on)?|grant|accept|green-?light)\b'
  giving_up:
    - '\b(?:(?:don''t|do not|no longer) (?:need|want)|never mind|forget(?: about)?)\b'
  progress:
    - '\b(?:progress|eta|how (?:far(?: along)?|much longer|long (?:until|till|before|left))|coming along|still (?:running|going|working)|any luck)\b'
    - '\b(?:ready|done|finish(?:ed)?|completed?|over)\b(?=(?: yet| now| already)?(?:\?|[.!]*$))'
  standing:
    - '\b(?:status|state|results?|outcome|news|updates?|(?:happened|became|came) (?:to|of|with)|going|doing|where(?:''s| is))\b'
  own_list:
    - '\b(?:my|list|show|any|what|which)\b(?=[^,;]{0,24}\b(?:jobs|tasks|requests|approvals)\b)'
  fetching:
    - '\b(?:download|fetch|resend)\b'
  approval_noun:
    - '\b(?:approval|request)s?\b'
  job_noun:
    - '\b(?:background )?(?:job|task)s?\b'
  approval_word:
    - '\b(?:approv|sign|authori[sz]|reject|refus|den[yi]|decline|review)'
  loose_verb:
    - '^(?:do|no|never|forget|send|take|turn$)'
  reason_start:
    - ' - | ?\b(?:because|since|reason)\b:? ?'
  conditional:
    - '\b(?:if|unless|once|when|after|later|provided|kidding)\b'
  listed_place:
    - '\b(?P<place>first|second|third|fourth|fifth|last)(?: one)?\b(?! (?:week|month|quarter|year))'
    - '(?:\bnumber |#)(?P<place>\d{1,2}|one|two|three)\b'
  latest:
    - '\b(?:latest|newest|most recent|just)\b'
  mine:
    - '\b(?:my|mine|i)\b'
  tracking_filler:
    - '(?<![a-z])''s\b'
    - '\b(?:what|how|it|that|there|where)''s\b|\b(?:don|hasn|isn|wasn)''t\b'
    - '\b(?:please|thanks|the|an?|my|mine|me|i|you|it|its|this|that|one|is|are|was|were|be|been|has|have|had|do|does|did|get|got|will|can|could|of|on|for|to|with|about|from|at|in|yet|still|already|now|any|anything|anyone|someone|there|what|how|when|which|whether|if|show|list|tell|check|see|give|want|need|know|off|down|back|ahead|go|and|id|earlier|asked|submitted|started|running|anymore|all|not)\b'
  particle: []
  circumstance:
    - '\b(?:yesterday|today)(?: s)?\b'
  made_today:
    - '\btoday(?:''s)?\b'
  made_yesterday:
    - '\byesterday(?:''s)?\b'
  made_before_noon:
    - '\b(?:this )?morning(?:''s)?\b'
  made_after_noon:
    - '\b(?:this )?afternoon(?:''s)?\b'
  reminding:
    - '\b(?:chase|nudge|(?:tell me|let me know|notify me|ping me) (?:when|once)(?: it(?:''s| is) (?:done|ready|approved))?)\b'
  several_calls:
    - '\b(?:except|but|other than|apart from|besides|others?|the rest|all|both|every\w*|(?<=first )(?:two|three))\b'
  wavering:
    - '(?:^|,) ?(?:no|wait|actually|hold on|but|sorry)(?:,|$| the\b| only\b)'
  decided_elsewhere:
    - '\b(?:not|never|already|must|needs?|should)\b|n''t\b'
  as_a_sheet:
    - '^(?:please |can you )?(?:export|download|save|give me)(?: it| this| that| the table)?(?:(?: as| to| in)?(?: an?| the)? (?:excel|xlsx|spreadsheet)(?: file)?)?(?: please)?[.!?]*$'
  asking_after:
    - '\byet\b|^(?:has|have|did|was|were|when)\b|\bhow long\b'
  handing_over:
    - '\b(?:send|forward|e?mail|share|upload|print|post|pass|archive|attach)(?P<thing> (?:it|this|that|these|those|them|the|my)\b[^,;:]{0,30}?)(?= (?:to|with|on to|over to)\b|[.!]*$)'
  last_result:
    - '\b(?:it|this|that|these|those|them|the|my|last|previous|above|results?|file|attachment|table|spreadsheet|sheet|data|output|numbers|figures)\b'
  earlier:
    - '\b(?:results?|above|previous)\b'
  file_noun:
    - '\b(?:file|attachment|table|spreadsheet|report)s?\b'
  own_text:
    - '[:"]|\b(?:saying|that says)\b'
  body_label:
    - '(?:^|[ _])(?:content|body|message|msg|text)$'
  # These are for Chinese ways to leave a noun or a verb out.
  counting: []
  number: []
  number_too: []
  only_numbers: []
  wanting: []

places: {one: 1, two: 2, three: 3, first: 1, second: 2, third: 3, fourth: 4, fifth: 5, former: 1, latter: -1, last: -1}

replies:
  and: ', '
  or: ', '
  between: '; '
  value: '{label} {value}'
  object: '[{values}]'
  call: '{skill} ({values})'
  several: '{call}, {count} in all'
  for_target: '{target}: {reply}'
  done: '{skill}: done.'
  done_with: '{skill}: {values}.'
  returned: 'It returned {values}.'
  empty: '{skill}: nothing found.'
  found: '{skill}:'
  heading: '{label}:'
  no_items: none
  hidden_fields: 'Fields not shown: {count}.'
  file_lost: "Its file cannot be had: {failure}"
  incomplete: This is not the whole list; the system has more. Narrow the question to see the rest.
  replayed: '{call} was handled before, so nothing ran again. The outcome then: {reply}'
  failed: '{call} failed: {failure}'
  unknown: 'The outcome of {call} is unknown. Check by hand before trying again. Cause: {failure}'
  partial: '{call} was only partly done: {failure}'
  needs_approval: '{call} has not run: it waits for approval by {roles}, as {id}. Ask "is {id} approved", or say "withdraw {id}".'
  running: '{call} is running as job {id}, and has not finished. Ask "is {id} ready", or say "cancel {id}".'
  replayed_now: '{call} was submitted before, and not again. Now: {reply}'
  ended.refused: '{call} was refused, and did not run ({id}).'
  ended.expired: '{call} was not approved in time, and did not run ({id}).'
  ended.withdrawn: '{call} was withdrawn, and did not run ({id}).'
  ended.cancelled: '{call} was cancelled before it finished ({id}).'
  with_reason: '{reply} Reason: {reason}'
  sized: '{name} ({size})'
  file: 'File: {name} ({size}, id {id})'
  whole_table: 'The whole table ({total} rows): {name} ({size}, id {id})'
  first_rows: '{total} rows in all; these are the first {shown}.'
  empty_table: '{label}: no rows.'
  page_of_first: '{whole} in all, of which the first {total} can be shown here; this is page {number} of {count}.'
  passed_page: '{total} in all, of which this is only page {number}.'
  next_page: ' Say "next page" for more.'
  shadow_mode: '[Shadow mode: reads run, and nothing is changed]'
  shadowed: 'Not run. Outside shadow mode, this would run: {call}.'
  fault.timeout: 'it timed out ({detail})'
  fault.crash: 'it broke off with an error ({detail})'
  fault.contract: 'its response was not what it promises, and was discarded ({detail})'
  fault.circuit_open: 'it has failed repeatedly, and calls are paused ({detail})'
  fault.unreachable: 'its system cannot be reached, or is turning calls away ({detail})'
  fault.answer_lost: 'the call was sent, and no answer came ({detail})'
  fault.interrupted: the executor ended before it did
  fault.moved: 'the present value has changed ({detail})'
  fault.unverified: 'the present value could not be checked, so nothing was changed ({detail})'
  fault.removed: 'something that it names is no longer listed, so it did not run'
  fault.refused: 'its approver refused it ({detail})'
  fault.expired: nobody approved it in time
  fault.cancelled: it was cancelled
  change.from_to: 'from {old} to {new}'
  change.moved: '{call} did not run: {values}. Please say it again.'
  change.now: 'the {label} was {old}, and is now {now}'
  change.unclear: '"{words}" gives no one exact {label}; please give the new value{expected}'
  change.no_amount: '"{words}" does not say how much; say "set it to" and the new {label}{expected}'
  change.no_amount_read: '"{words}" does not say how much; say "set it to" and the new {label}{expected}, or "raise it by" or "lower it by" and the amount'
  change.no_read: '"{words}" needs the present {label}, which I have no way to read; please give the new value{expected}'
  change.not_read: '"{words}" needs the present {label}, which is not read when only deciding; please give the new value{expected}'
  change.failed: '"{words}" needs the present {label}, which could not be read ({failure}); please give the new value{expected}'
  change.unfit: 'the {label} is {old}, so "{words}" makes {new}, which it cannot be; please give the new value{expected}'
  change.either: '"{actual}" could be the new {label}, or how much to change it by. Say "set it to {actual}", or "set it to" and another value'
  change.either_read: '"{actual}" could be the new {label}, or how much to change it by. Say "set it to {actual}", "raise it by {actual}" or "lower it by {actual}"'
  fallback: '{call} failed: {failure}. What follows comes from its fallback, "{skill}":'
  flow: '{call}, in these steps: {steps}'
  then: ' → '
  flow_stopped: '{call} did not finish. Its steps:'
  plan: '{call}. None of this plan has run:'
  start_plan: 'Shall I start?'
  suggestion: 'Shall I go on to this: {call}?'
  unbound: '{call}: no code is bound to this skill, so nothing ran.'
  waiting: 'Then: {text}'
  dropped: 'Set aside, and not run: {text}'
  standing: '{call} was sent already, and is not undone.'
  not_run: 'Not run: {text}'
  decided: '{call}: not run.'
  confirm: 'About to run: {call}. Confirm?'
  confirm_for_approval: 'About to ask for approval: {call}. It runs only once {roles} approves. Confirm?'
  cancelled: 'Cancelled, and not run: {text}'
  lapsed: 'That question has lapsed, so this did not run: {text}. Please say it again.'
  too_late: 'That was sent already, and cannot be cancelled or changed: {text}'
  too_late_open: 'That was sent already, and is neither undone nor changed: {text}'
  not_withdrawn: 'This could not be withdrawn, and may or may not have run: {text}. Please say "cancel" again in a moment.'
  would_end: 'Only decided, and not withdrawn: {text}'
  mark.context: ' [from earlier]'
  mark.model: ' [inferred by the model]'
  mark.result: ' [the last result]'
  mark.rows: ' [the last result, {count} rows]'
  no_file: there is no file or table to pass on; get that first
  other_file: 'the last result has {names}, which may not be what you named. If it is, say it again with "this"'
  no_bytes: 'the {label} is binary data, which a sentence cannot give'
  no_text: 'there is no result to pass on; please give the {label}'
  withheld_text: 'the last result is sensitive or too long to pass on as text; please give the {label}'
  not_allowed: 'the {label} "{actual}" is not one of yours{allowed}'
  own_value_needed: 'the {label} must be one of yours{allowed}'
  own_values: ' (you may use {values})'
  clarify: 'I am not sure, so nothing ran. Did you mean: {offers}?'
  clarify_not_a_command: 'That does not sound like a command, so nothing was changed. For "{skill}", say it as a command.'
  obstacle.unknown_words: 'Nothing ran: "{skill}" does not cover "{words}", so it may not be what you want. Please put it another way.'
  obstacle.unused_value: 'Nothing ran: "{skill}" has no use for "{words}".'
  obstacle.undoing: 'Nothing ran: "{words}" asks to undo something, which "{skill}" cannot do. Please do that in the system itself.'
  obstacle.delegation: 'Nothing ran: "{words}" asks to tell, remind or write to somebody, which I cannot do. For "{skill}", say it as a command.'
  obstacle.condition: 'Nothing ran: "{words}" puts it off or sets a condition, and "{skill}" can only be done now. Please ask when it is due.'
  obstacle.no_request: 'That does not sound like a command, so nothing was changed. For "{skill}", say it as a command.'
  known_values: ' The {label} can be {values}.'
  going_on: ' If you do want "{skill}" now, say "go on".'
  going_on_without: ' Say "go on" to ignore "{words}", and have "{skill}" now.'
  offer: '{number}. {skill}'
  reject: 'No skill fits that, so nothing ran.'
  unheard: 'I did not understand that.'
  unheard_option: 'I could not tell which. Say "the first", for example, or what sets it apart.'
  carried: '(From earlier: {values})'
  page: '{total} in all; this is page {number} of {count}. Say "next page" for more.'
  last_page: '{total} in all; this is page {number} of {count}, the last.'
  past_the_end: 'There are no more: {total} in all, on {count} pages.'
  nothing_asked: 'No question is waiting for an answer.'
  nothing_to_page: 'There is no more to show: no list is open to page through.'
  negation: 'Understood. Nothing ran.'
  ask_argument: '{call} did not run: {problems}.'
  missing: 'please give the {label}{expected}'
  wrong_type: 'the {label} cannot be {actual}{expected}'
  out_of_range: '{label} {actual} is out of range{expected}'
  unknown_choice: 'there is no {label} "{actual}"{expected}'
  unknown_field: 'this skill has no use for "{actual}"'
  ambiguous: 'there is more than one {label} ({actual}); please give one'
  which_one: 'there is more than one "{actual}"; please say which: {options}'
  this_one: '"{actual}" is not a whole name; if you mean this one, say its number: {options}'
  too_many: '"{actual}" is too many; name at most 20 at a time'
  cannot_exclude: 'it takes one {label}, and cannot leave "{actual}" out; please say which{expected}'
  inexact: '"{actual}" gives no exact {label}; please put it another way{expected}'
  of_item: '{label} of {item}'
  unconverted: '"{actual}" gives no {label}: no such packaging is listed for it, or the number is not exact. Please use another unit, or an exact number{expected}'
  unused: 'this skill has no use for "{actual}"; leave it out or put it another way'
  doubtful: 'is the {label} "{actual}"? Say yes, or give the {label}'
  doubtful_absence: 'I may have missed the {label}. Give it, or say yes to go on without one'
  only_a_part: '"{actual}" seems to change only a part; please give the whole {label}'
  expected: ' ({expected})'
  range: '{low} to {high}'
  minimum: 'at least {low}'
  maximum: 'at most {high}'
  verb.approve: approve
  verb.refuse: refuse
  verb.cancel: cancel
  verb.withdraw: withdraw
  state.waiting: waits for approval
  state.refused: refused
  state.withdrawn: withdrawn
  state.expired: expired
  state.running: running
  state.done: done
  state.failed: failed
  state.partial: only partly done
  state.unknown: outcome unknown
  state.cancelled: cancelled
  tracking.item: '{id} {call}: {state}'
  tracking.asked_by: '{call}, asked by {caller}'
  tracking.hidden: ' [sensitive, and not shown: {labels}]'
  tracking.because: '{call}, with the reason: {reason}'
  tracking.inbox: 'Waiting for your approval ({count}):'
  tracking.after_inbox: 'Say "approve the first", or "refuse the first" and why.'
  tracking.several: 'There is more than one:'
  tracking.after_several: 'Say "the first", for example, to hear more.'
  tracking.which: 'There is more than one to {verb}, so nothing was changed:'
  tracking.after_which: Please say which.
  tracking.no_match: 'I found nothing that fits those words, so nothing was changed. There is:'
  tracking.after_no_match: If you mean one of these, say it again with its number.
  tracking.unclear: 'I can act on only one plainly named call at a time, so nothing was changed. There is:'
  tracking.after_unclear: Please take them one by one, by number.
  tracking.no_notice: I cannot remind or notify anyone, and can only say how things stand.
  tracking.more: 'Only the latest {count} are listed.'
  tracking.no_inbox: Nothing is waiting for your approval.
  tracking.no_such_inbox: Nothing like that is waiting for your approval.
  tracking.none: I found no job or request of yours.
  tracking.no_approvals: I found no request for approval of yours.
  tracking.none_of: 'I found no "{skill}" job or request of yours, and started none.'
  tracking.unknown_id: 'I found no {id}, so nothing was changed. Please check the id.'
  tracking.no_such_place: 'That list has only {count}, so nothing was changed.'
  tracking.confirm_approval: 'About to approve {id}: {call}. It then runs at once. Confirm?'
  tracking.confirm: 'About to {verb} {id}: {call}. Confirm?'
  tracking.unconfirmed: 'That was no yes, so I did not {verb} {id}.'
  tracking.not_undone: 'The earlier call is not undone:'
  tracking.left: All right, nothing was changed now.
  tracking.lapsed: That question is closed, so nothing was changed now.
  tracking.waits: '{id}: {call}, has not run, and waits for approval by {roles}.'
  tracking.refused: '{call} was refused by {approver}, and did not run ({id}).'
  tracking.approved: '{id} was approved by {approver}: {call}.'
  tracking.approved_by: '{id} was approved by {approver}.'
  tracking.under_way: It is under way, and has no outcome yet.
  tracking.carried_out: It has been carried out.
  tracking.finished: '{call} has finished ({id}).'
  tracking.so_far: 'Progress: {progress}'
  tracking.stopping: It was asked to stop, has not stopped yet, and may still finish.
  tracking.already: '{id} was dealt with before, so nothing was changed now.'
  tracking.ended: '{id} has ended, and can no longer be cancelled.'
  tracking.own: '{id} is your own request, which you cannot {verb}.'
  tracking.not_yours: '{id} is not your request, so you cannot {verb} it.'
  tracking.may_not: 'You may not {verb} {id}, so nothing was changed.'
  tracking.no_approval: '{id} is a job, and not a request for approval.'
  tracking.failed: 'I could not {verb} {id} now: {why}'
  tracking.unchecked: 'The earlier {id} was not undone now, and could not be looked up. Ask "status of {id}" in a moment.'
  tracking.unsure: 'I could not tell whether the request to {verb} {id} got through. Ask "status of {id}" in a moment.'
  tracking.shadowed: Nothing is approved or refused in shadow mode, so nothing was changed.
  tracking.undecided: 'Only decided: that is about approvals or jobs, and nothing was looked up or changed.'
  'yes': 'yes'
  'no': 'no'
  until: ' to '
  about: 'the {topic} of {thing}'
  capabilities: 'I have {count} skills:'
  group: '{group}: {names}'
  no_group: skills
  nothing_to_explain: 'There is no command to explain yet.'
  explanation: 'About "{text}": {parts}.'
  ranking: 'the candidates were {ranked}, and I was {confidence} sure of the first'
  because: '{reason}, so {decision}'
  decision.execute: I ran it
  decision.execute_logged: I ran it and logged it
  decision.confirm: I asked for a confirmation
  decision.clarify: I ran nothing and asked what was meant
  decision.ask_argument: I asked for more
  decision.reject: I ran nothing
  reason.confidence: I went by that and by what the skill changes
  reason.tie: the best two were too close
  reason.arguments: an argument was missing or invalid
  reason.question: a question may change nothing
  reason.negation: you said not to
  reason.not_a_command: it did not sound like a command
  reason.cancelled: you cancelled it
  reason.chosen: you chose the skill
  reason.amended: you gave or corrected a value
  reason.inferred: a value was inferred
  reason.unfamiliar: I could not be sure that every word was a command for it
  reason.targets: it changes several things
  reason.page: you asked for another page
  reason.unexplained: some words could change what is asked for
  reason.reading: the words and values fit that skill
  reason.suggested: the result before it suggested it
  reason.lapsed: the answer came too late
  reason.too_late: it had been sent already
  reason.not_withdrawn: it could not be withdrawn
  reason.tracking: it was about approvals or jobs
  reason.not_allowed: a value is not one of yours
  origin.result: 'the {label} is the last result'
  origin.said: 'the {label} came from "{words}"'
  origin.default: 'the {label} is the default'
  origin.model: 'the model inferred the {label} from "{words}"'
  origin.implied: 'the model inferred the {label} from the sentence as a whole'
  origin.context: 'the {label} was carried over'
  origin.change: 'the {label} was worked out from its present value and "{words}"'
  origin.suggested: 'the {label} came from the result before it'
  unit.celsius: '°C'
  unit.fahrenheit: '°F'
  unit.percent: '%'
  unit.rpm: ' rpm'
  unit.second: ' s'
  unit.minute: ' min'
  unit.hour: ' h'
  unit.day: ' days'
  unit.yuan: ' yuan'
  unit.fen: ' fen'
  unit.dollar: ' dollars'
  unit.kilogram: ' kg'
  unit.tonne: ' t'
  unit.millimetre: ' mm'
  unit.metre: ' m'
  unit.box: ' boxes'
  unit.piece: ' pieces'
  unit.kilopascal: ' kPa'
