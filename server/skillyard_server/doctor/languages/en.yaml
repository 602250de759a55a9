# For each fault: what is wrong, why, and what to do.
faults:
  accuracy_fell:
    - "Accuracy fell with release {release} ({action} by {author})."
    - "It changed {changed}. Since release {before}, {broken} sentences have broken, such as “{text}”, which asks for {wanted} and now goes to {got}."
    - "Run `skillyard diff {before} {release}` and mend the card, or `skillyard rollback {before}`."
  never_chosen:
    - "{skill} is never chosen."
    - "None of its {count} test sentences, or examples where it has no tests, reaches it. Most go to {rival}."
    - "Give it examples in the speakers' own words, and give {rival} an exclusion for them. If both do the same thing, disable one."
  out_of_reach:
    - "{skill} is never chosen."
    - "No caller may use it: it, or one of its steps, {reason}."
    - "If that is not meant, change the card, issue a token with the role, or run `skillyard skills enable`."
  unused:
    - "{count} skills were not chosen once in {sentences} sentences: {skills}."
    - "Their own tests reach them, so either nobody needs them or speakers put it differently."
    - "Look for their sentences in `skillyard feedback suggest`, and add those as examples."
  close_skills:
    - "{share:.0%} of recent sentences ended in a choice."
    - "{first} and {second} are hard to tell apart: {count} times, as in “{text}”."
    - "Give each an exclusion that names the other's job, or accept the choices in `skillyard feedback list` and run `skillyard learn`."
  low_confidence:
    - "{share:.0%} of recent sentences ended in a choice."
    - "No one pair of skills is at fault. The cards are worded unlike the speakers, or the confidence has not been fitted to them."
    - "Accept the choices in `skillyard feedback list`, and run `skillyard learn`."
  confident_mistakes:
    - "{count} labelled sentences go to a wrong skill with a confidence of {bound:g} or more."
    - "Most often {got} takes what asks for {wanted}, as in “{text}”."
    - "Add an exclusion for it to {got}, or label such sentences and run `skillyard learn`. If {got} writes, make it `irreversible` until then."
  reported_mistakes:
    - "Speakers put {count} confident answers right, and nobody has reviewed that."
    - "The latest is “{text}”, which went to {got}."
    - "Review them with `skillyard feedback list`, then run `skillyard learn`."
  queue:
    - "The queue is backed up: {count} requests were refused or ran out of time in ten minutes, and {depth} wait now."
    - "Sentences come faster than the {queue} answers them, which takes {milliseconds:.0f} ms each."
    - "Send fewer, allow longer deadlines or add cores. With a language model, leave SKILLYARD_RERANK at cascade."
  stale_index:
    - "The index is stale: {path} has changed since the server read it."
    - "These files differ: {files}."
    - "Run `skillyard publish --reload`, or restart. Both go through the gate."
  broken_folder:
    - "The pack's folder no longer loads, so the server could not start again."
    - "{error}"
    - "Mend that file. `skillyard export` writes the cards that are being served."
  table_file:
    - "The file of the table {entity} is not in service. The earlier {count} rows are."
    - "{error}"
    - "Mend the file. The server takes it up when it is saved."
  table_refresh:
    - "The table {entity} is not being refreshed. The earlier {count} rows are in service."
    - "{error}"
    - "Check the skill and the system behind it, then run `skillyard entities refresh {entity}`."
  unlearned:
    - "{count} accepted rows have not been learned."
    - "They were accepted after the last `learn`."
    - "Run `skillyard learn`."
  not_following:
    - "The server cannot keep up with its registry."
    - "{error}"
    - "Mend that. Routing goes on from the release that it has."
  traces_lost:
    - "Traces are being lost: {count} so far."
    - "{error}"
    - "Free some disk space, or lower SKILLYARD_TRACE_LIMIT. Routing goes on."
  storage:
    - "A database cannot be used."
    - "{error}"
    - "Check the disk. For a damaged registry, run `skillyard restore`; a damaged traces.db can be deleted."
  model:
    - "A model does not work."
    - "{error}"
    - "Check the model's name or folder and the free memory, then restart. `--profile cpu` needs no GPU."
  model_down:
    - "Routing goes on without {model} at {url}."
    - "Its server is down: {error}."
    - "Start that server, or check the URL. The model is used again as soon as it answers."
  model_slow:
    - "Routing goes on without {model} at {url}."
    - "Its server is too slow: {error}."
    - "Check that server's load. If it is always so slow, raise SKILLYARD_MODEL_TIMEOUT and the callers' deadlines."
  model_refusing:
    - "Routing goes on without {model} at {url}."
    - "Its server turns the calls away: {error}."
    - "For 401 or 403, check SKILLYARD_MODEL_KEY; for 404, the URL and the model's name. Otherwise that server's log says why."
  model_nonsense:
    - "Routing goes on without {model} at {url}."
    - "What it says cannot be used: {error}."
    - "Check that the URL is that of an OpenAI-compatible API, and that the model is a chat model whose thinking can be turned off."
  model_not_filling:
    - "{model} at {url} reranks, but fills no arguments."
    - "Its answers in JSON fail: {error}."
    - "Use a server that keeps to a JSON schema, and raise SKILLYARD_MODEL_TIMEOUT if it is slow. Or set SKILLYARD_FILL_ARGUMENTS=none."
  model_unfitted:
    - "{model} at {url} answers, but the release ranks without it."
    - "It did not answer when the release was fitted. A running server fits another, once no canary runs, and serves that if it passes the gate."
    - "Start `skillyard up`, or give it some minutes. If nothing changes, its log says why."
  model_missed:
    - "{model} at {url} answers now, but some sentences of the last ten minutes were routed without it."
    - "It has been down, late or wrong in form for {count} rankings since the start. The log says which."
    - "If this goes on, check that server's load, and allow longer deadlines."
  gpu:
    - "This machine has an NVIDIA GPU, and the models run on the CPU."
    - "PyTorch cannot use it, or the models did not fit its free memory. The log at start-up says which."
    - "Start with `--profile gpu` to get the reason, or with `--profile cpu` if this is meant."
  executor:
    - "The executor does not work, so no skill can run."
    - "{error}"
    - "The server's log has its last words. Mend the handler or the data folder; a running server then starts it again by itself."
  breaker:
    - "{skill} is being turned away."
    - "It failed too often in a row, and its circuit breaker is open."
    - "Run `skillyard traces search --skill {skill} --outcome failed`, and check the system behind it."
  breaker_half_open:
    - "{skill} has not worked since it last failed."
    - "It failed too often in a row, and its circuit breaker is half open: the next call is a trial, and one more failure opens it again."
    - "Run `skillyard traces search --skill {skill} --outcome failed`, and check the system behind it. One call that works closes the breaker."
  unreachable:
    - "The server does not answer."
    - "{error}"
    - "Check the address, that `skillyard up` is running and ready, and that both ends use TLS or neither does."
checks:
  accuracy: Accuracy since the last edits
  reach: Every skill can be chosen
  clarifications: Clarification rate
  mistakes: Confident mistakes
  queues: Queues
  freshness: Index and calibration
  tables: Entity tables
  storage: Registry and traces
  models: Models
  model_url: Language model at a URL
  executor: Executor and breakers
no_skill: no skill
