# Each sentence's evidence where no hand has been marked, so that only the things themselves can be seen.
pick:
  - moved: {object: thing}
put_on:
  - resting_on: {object: thing, target: place}
put_in:
  - resting_on: {object: thing, target: place, inside: true}
lift:
  - moved: {object: cover}
