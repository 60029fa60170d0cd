# A starter pack. docs/packs.md describes every key.
tick: {seconds: 0.8, frame_stride: 0.2}
# The picture that the policy sees. Every point is given in it.
frame: {height: 256, width: 256, fit: pad}
detector: {default: color}

# What the qwen writer and reasoner are asked.
prompts:
  writer: {system: prompts/writer_system.jinja, user: prompts/writer_user.jinja, max_tokens: 280}
  reasoner: {system: prompts/reasoner_system.jinja, user: prompts/reasoner_user.jinja, max_tokens: 48}

# Hue is in degrees, and saturation and value are in per cent.
classes:
  red block:
    group: block
    color: {hue: [345, 15], saturation: [60, 100], value: [30, 100]}
  green block:
    group: block
    color: {hue: [90, 150], saturation: [60, 100], value: [30, 100]}
  plate:
    role: fixture
    color: {hue: [200, 260], saturation: [60, 100], value: [30, 100]}

# What the policy can be told, and what shows that it is done.
sentences:
  take:
    text: pick up the {block} at {block.point} for the {nth} time
    words: pick up the {block.words}
    slots: {block: block, nth: ordinal}
    evidence:
      - moved: {object: block}
  put:
    text: put the {block} on the plate at {plate.point}
    words: put the {block} on the {plate.words}
    slots: {block: block, plate: plate}
    evidence:
      - resting_on: {object: block, target: plate}

tasks:
  - instructions:
      - put the {block} on the plate
    slots: {block: block}
    steps:
      - take: {block: block, nth: 1}
      - put: {block: block, plate: plate}

  - instructions:
      - put the {block} on the plate {repeats}
    slots: {block: block, repeats: times}
    script: plans/repeat.rhai
