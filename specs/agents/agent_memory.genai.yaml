description: Looks up a question in what the agents of this run have already answered.
group: agent
model: small
system: []
parameters:
  query: {type: string}
  memory: {type: array}
prompt: |
  system:
  MEMORY holds questions that were answered earlier. Repeat the facts in it that help to answer QUESTION, and add
  none of your own. If it has no such facts, answer with the one word NOTHING.
  user:
  {{ defData("MEMORY", memory, format="yaml", flex=1, keep="tail") }}
  {{ def("QUESTION", query) }}
