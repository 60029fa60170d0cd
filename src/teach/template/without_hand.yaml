# Each sentence's evidence where no hand has been marked, so that only the things themselves can be seen.
pick:
  - moved: {object: thing}
put:
  - resting_on: {object: thing, target: place}
lift:
  - moved: {object: cover}
