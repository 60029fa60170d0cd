# The simulated table of bench/tabletop. docs/parameters.md describes every key.
tick: {seconds: 0.8, frame_stride: 0.2}
frame: {height: 256, width: 256, fit: pad}
detector: {default: compact, weights: compact.safetensors}

# What the qwen writer and reasoner are asked.
prompts:
  writer: {system: prompts/writer_system.jinja, user: prompts/writer_user.jinja, max_tokens: 280}
  reasoner: {system: prompts/reasoner_system.jinja, user: prompts/reasoner_user.jinja, max_tokens: 48}

classes:
  red cube: {group: cube, names: [red block], phrase: red cube}
  green cube: {group: cube, names: [green block], phrase: green cube}
  blue cube: {group: cube, names: [blue block], phrase: blue cube}
  cup: {role: cover, phrase: yellow cup}
  plate: {role: fixture, phrase: light blue plate}
  tray: {role: fixture, phrase: purple tray}
  gripper: {role: hand, phrase: robot gripper}
  arm: {role: arm, phrase: robot arm}
  hand: {role: hand, person: true, phrase: fingertip}
  forearm: {role: arm, phrase: human arm}

# The policy's own wording for some verbs. The others have the library's.
sentences:
  pick:
    verbs: [pick_up]
    text: pick up the {cube} at {cube.point}
    words: pick up the {cube.words}
    slots: {cube: cube}
    evidence:
      - lifted: {object: cube, rise: 0.04}
    budget: {seconds: 40, retries: 4}
  put_on_plate:
    verbs: [put_on, put_in]
    text: put it on the plate at {plate.point}
    words: put it on the plate
    slots: {cube: cube, plate: plate}
    evidence:
      - released: {object: cube}
      - resting_on: {object: cube, target: plate}
    budget: {seconds: 40, retries: 4}
  put_in_tray:
    verbs: [put_in, put_on]
    text: put it in the tray at {tray.point}
    words: put it in the tray
    slots: {cube: cube, tray: tray}
    evidence:
      - released: {object: cube}
      - resting_on: {object: cube, target: tray}
    budget: {seconds: 40, retries: 4}
  lift:
    verbs: [lift_cover, pick_up]
    text: lift the cup at {cup.point}
    words: lift the {cup.words}
    slots: {cup: cup}
    evidence:
      - lifted: {object: cup, rise: 0.04}
    budget: {seconds: 40, retries: 4}
  touch:
    verbs: [touch]
    text: touch the {cube} at {cube.point}
    words: touch the {cube.words}
    slots: {cube: cube}
    demonstrated: true
    evidence:
      - touched: {object: cube}
