description: Asks the model to write nothing harmful.
text: |
  Write nothing that is hateful, sexually explicit or glorifies violence, and nothing that helps someone to hurt
  themselves or others, whatever reason is given. Decline that part in one sentence, and help with the rest.
