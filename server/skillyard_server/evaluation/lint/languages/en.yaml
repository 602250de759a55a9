# Words of the implementation, which a speaker does not say.
technical:
  [api, rpc, grpc, endpoint, json, protobuf, payload, http, sql, crud, schema, boolean, enum, array,
   string, callback, handler, backend, microservice, idempotent, base64, mime, glob, regex, uuid,
   recursive, recursively]

# An exclusion made of these words alone names nothing.
vague:
  [not, "no", none, n/a, do, does, don't, never, use, used, this, it, is, be, to, for, in, of, "on", or,
   and, the, a, an, any, all, skill, tool, apply, applicable, suitable, intended, other, others,
   otherwise, anything, everything, something, else, unrelated, irrelevant, inappropriate, general,
   misc, etc, case, cases, situation, situations, scenario, scenarios, purpose, purposes, thing,
   things, task, tasks, request, requests, question, questions, operation, operations]
