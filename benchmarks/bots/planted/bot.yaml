parameters:
  a: {value: 6, min: 0, max: 30}
  b: {value: 0.7, min: 0, max: 1}
  c: {value: 20, min: -100, max: 100}
  d: {value: 2, min: 0, max: 8}
  e: {value: 0.07, min: 0, max: 0.1}
  f: {value: 300, min: 0, max: 1000}
