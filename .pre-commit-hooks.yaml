- id: codemod-check
  name: codemod check
  description: Fails if a prompt would miss the cache on GPT-5.6 and later.
  entry: codemod check
  language: python
  # An edit to a template or a setting can break a prompt in a file that did not change.
  types: [text]
  pass_filenames: false
