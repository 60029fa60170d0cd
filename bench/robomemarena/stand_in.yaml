# The stand-in, as Baton calls it. It looks at no picture.
joints: 7
images: {}
state:
  joints: [joints]
text:
  prompt: words
actions:
  arm: joints
  gripper: {open: 0, closed: 1}
  rate: 20
  steps: 5
