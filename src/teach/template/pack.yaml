tick: {seconds: 0.8, frame_stride: 0.2}
frame: {}
detector: {}
classes: {}
sets: {}

prompts:
  writer: {system: prompts/writer_system.jinja, user: prompts/writer_user.jinja, max_tokens: 280}
  reasoner: {system: prompts/reasoner_system.jinja, user: prompts/reasoner_user.jinja, max_tokens: 48}

# For a bench whose hand has been marked. without_hand.yaml has the evidence for any other.
sentences:
  pick:
    text: pick up the {thing} at {thing.point}
    words: pick up the {thing.words}
    slots: {thing: any_movable}
    evidence:
      - lifted: {object: thing}
    budget: {seconds: 120, retries: 4}
  put_on:
    text: put the {thing} on the {place} at {place.point}
    words: put the {thing} on the {place.words}
    slots: {thing: any_movable, place: any_thing}
    evidence:
      - released: {object: thing}
      - resting_on: {object: thing, target: place}
    budget: {seconds: 120, retries: 4}
  put_in:
    text: put the {thing} in the {place} at {place.point}
    words: put the {thing} in the {place.words}
    slots: {thing: any_movable, place: any_thing}
    evidence:
      - released: {object: thing}
      - resting_on: {object: thing, target: place, inside: true}
    budget: {seconds: 120, retries: 4}
  lift:
    text: lift the {cover} at {cover.point}
    words: lift the {cover.words}
    slots: {cover: any_cover}
    evidence:
      - lifted: {object: cover}
    budget: {seconds: 120, retries: 4}

tasks:
  - instructions:
      - pick up the {thing}
    slots: {thing: any_movable}
    joinable: true
    steps:
      - pick: {thing: thing}
  - instructions:
      - put the {thing} on the {place}
    slots: {thing: any_movable, place: any_thing}
    joinable: true
    steps:
      - pick: {thing: thing}
      - put_on: {thing: thing, place: place}
  - instructions:
      - put the {thing} in the {place}
    slots: {thing: any_movable, place: any_thing}
    joinable: true
    steps:
      - pick: {thing: thing}
      - put_in: {thing: thing, place: place}
  - instructions:
      - lift the {cover} that hides the {hidden}
    slots: {cover: any_cover, hidden: any_object}
    joinable: true
    script: plans/hidden.rhai
