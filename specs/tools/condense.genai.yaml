description: Gives a text back as it is if it fits one request, and else as notes that do. Each round shortens the last.
parameters:
  text: {type: string, description: The text.}
  focus: {type: string, default: the main points, description: What the notes must keep.}
  repeat: {type: string, default: "", description: "How a heading line starts, so that each piece gets its own."}
steps:
  - id: first
    if: chunk(text)[1:]
    each: chunk(text, repeat=repeat)
    prompt: &notes |
      {{ def("PART", item) }}
      The text above is one part of a longer one. In at most 150 words, note {{ focus }}.
  - {id: second, if: "chunk(first.text)[1:]", each: chunk(first.text), prompt: *notes}
  - {id: third, if: "chunk(second.text)[1:]", each: chunk(second.text), prompt: *notes}
text: "{{ third.text or second.text or first.text or text }}"
