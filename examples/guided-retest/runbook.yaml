name: Slugs lose accented letters
checks:
  - name: original
    description: repeat the steps of the bug report
    command: node slug.ts "Café Olé"
    expect:
      output: cafe-ole

  - name: regression
    description: check that plain titles still work
    command: node slug.ts "Hello, World!"
    expect:
      output: hello-world
