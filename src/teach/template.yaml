tick: {seconds: 0.8, frame_stride: 0.2}
frame: {}
detector: {}
classes: {}

prompts:
  writer: {system: prompts/writer_system.jinja, user: prompts/writer_user.jinja, max_tokens: 280}
  reasoner: {system: prompts/reasoner_system.jinja, user: prompts/reasoner_user.jinja, max_tokens: 48}
