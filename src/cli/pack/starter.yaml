# A starter pack. docs/parameters.md describes every key.
tick: {seconds: 0.8, frame_stride: 0.2}
# The picture that the policy sees. Every point is given in it.
frame: {height: 256, width: 256, fit: pad}
detector: {default: color}

# What the qwen writer and reasoner are asked.
prompts:
  writer: {system: prompts/writer_system.jinja, user: prompts/writer_user.jinja, max_tokens: 280}
  reasoner: {system: prompts/reasoner_system.jinja, user: prompts/reasoner_user.jinja, max_tokens: 48}

# These are all that an instruction needs. Try `gamma plan --pack FOLDER "put every block on the plate"`.
# Hue is in degrees, and saturation and value are in per cent.
classes:
  red block:
    group: block
    names: [red cube]
    color: {hue: [345, 15], saturation: [60, 100], value: [30, 100]}
  green block:
    group: block
    names: [green cube]
    color: {hue: [90, 150], saturation: [60, 100], value: [30, 100]}
  plate:
    role: fixture
    color: {hue: [200, 260], saturation: [60, 100], value: [30, 100]}
