/** The runbook that runs when no other is named. `turnwise runbook` prints it. */
export const SAMPLE_RUNBOOK = `# A Turnwise runbook. Edit it, then run: turnwise serve --runbook FILE
name: This machine
tips:
  - Send \`system\`, \`load\` and \`memory\` as three quick messages. They become one turn.
  - Send \`memory\`, and during the countdown send \`no, disk instead\`.
  - Send \`watch\`, approve it, and then send \`stop\`.

checks:
  # A check passes if its command exits with 0. "expect" can name another exitCode,
  # an output that it must contain, or a pattern that it must match.
  - name: system
    description: show the operating system
    aliases: [os, kernel]
    command: uname -srm
    expect:
      pattern: Linux|Darwin|BSD

  - name: load
    description: check the processor load
    aliases: [cpu, uptime]
    command: uptime 2>/dev/null || cat /proc/loadavg

  - name: memory
    description: check the free memory
    aliases: [ram, mem]
    command: head -n 3 /proc/meminfo 2>/dev/null || vm_stat

  - name: disk
    description: check that the disk is under 95% full
    aliases: [space, storage]
    command: |
      df -Ph . | awk '{ print } NR == 2 && $5 + 0 >= 95 { exit 1 }'

  # A check of a minute or more needs approval, and a shorter one gets the undo window.
  # "gate: none", "gate: undo" or "gate: approve" overrides that.
  - name: watch
    description: watch the load for two minutes
    aliases: [monitor]
    estimate: 2m
    command: |
      for sample in $(seq 60); do
        echo "$sample/60 $(uptime 2>/dev/null || cat /proc/loadavg)"
        sleep 2
      done

  # A question waits for a person, and so do the checks after it.
  - name: survey
    description: ask you how the machine feels
    question: How does this machine feel to work on?
    options: [Fine, Slow]
    expect:
      answer: Fine
`
