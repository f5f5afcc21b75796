import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { parseConfig } from '../../src/config/index.ts'
import { OPERATOR } from '../../src/core/people/people.ts'
import { explainGate } from '../../src/runtime/agent/explaining.ts'
import { tempDir } from '../support/runtime.ts'
import { gateUnder, type Rules, toolsIn } from './support.ts'

const RULES: Rules = [
  { tool: 'shell', gate: 'none', match: ['npm test *', 'npm run test:*', 'git *', './check.sh *', 'source env.sh'] },
  {
    tool: 'shell',
    gate: 'none',
    match: ['cat *', 'echo *', 'cd *', 'find *', 'sed -n *', 'npx *', 'node *', '[ *', 'PORT=*', 'cp *'],
  },
  { tool: 'shell', gate: 'undo', match: 'git commit *' },
  { tool: 'shell', gate: 'approve', match: 'git push *' },
  { tool: 'shell', gate: 'never', match: ['rm *', 'git push --force *', 'chmod -R 777 *'] },
  { tool: ['write_file', 'edit_file'], gate: 'none', match: ['src/**', '*.md'] },
  { tool: 'write_file', gate: 'never', match: ['src/generated/', 'alias.txt'] },
  { tool: 'read_file', gate: 'never', match: 'secrets/**' },
]

function project() {
  const workdir = join(tempDir(), 'project')
  for (const folder of ['src/generated', 'secrets', '.git']) mkdirSync(join(workdir, folder), { recursive: true })
  for (const file of ['secrets/key', 'src/a.js', '.env']) writeFileSync(join(workdir, file), 'text')
  const links = {
    'src/out': '../..',
    'src/key': '../secrets/key',
    'src/none': '../../new',
    'alias.txt': 'src/a.js',
    deep: 'src/generated',
  }
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(workdir, name))
  return workdir
}

const COMMANDS = {
  none: [
    'npm test',
    'npm  "test" -- \'a b\' # ; rm x',
    'npm test \\\n  --watch',
    'npm run test:unit',
    'npm test 2>&1 >/dev/null | cat -n && echo ok',
    '(cd src && npm test)',
    'echo "rm -rf /; $(git status)" \'$(rm x)\'',
    "cat <<'E'\n$(rm x)\nE",
    'CI=1 PORT=80 npm test',
    'export CI=1; npm test',
    'time timeout -s KILL 5 env CI=1 nice -n 5 npm test',
    'bash -euo pipefail -c "npm test"',
    'git ls-files | xargs -n 1 cat',
    'find src -name "*.js" -exec cat {} +',
    'for f in src/*.js; do cat "$f"; done',
    'if [ -f "$f" ]; then echo $((1 + 2)) $HOME; fi',
    'echo x > src/new/b.js',
    'cat < src/a.js',
    'cat src/*.{js,ts} *env',
    'git add "$f"',
    'git log --grep push',
    "sed -n '1,5p;/a/p' src/a.js",
    'source env.sh',
    './check.sh',
    'npx vitest run src/*.js',
    'node script.js -e',
  ],
  undo: ['git commit -m "rm push"', 'npm test && git commit -am x'],
  approve: [
    'npm install',
    'npm testing',
    'npm run test:../../x',
    './npm test',
    '/tmp/env npm test',
    'npm test; touch x',
    'npm test & touch x',
    'npm test\ntouch x',
    'npm test $(touch x)',
    'npm test <(touch x)',
    'cat <<E\n`touch x`\nE',
    'sudo npm test',
    'DATABASE_URL=x npm test',
    'git push',
    'git -C app push',
    'git push --force-with-lease',
    'npm test > out.txt',
    'echo x >> src/../package.json',
    'echo x > src/out/README.md',
    'echo x > src/none',
    'echo x > src/new/../out/a.js',
    'echo x > .git/a.md',
    'echo x > /dev/tcp/example.invalid/80',
    'cat < /etc/hostname',
    'cat .env',
    'cat .en?',
    'cat {.env,x}',
    'cat ~/.ssh/id_ed25519',
    'git show HEAD:.env',
    'cd .. && npm test',
    'cd src/out && npm test',
    'cd "$dir" && npm test',
    'cd src && ./check.sh',
    'find . -delete',
    'cp hook .git/hooks/pre-commit',
    'find . -exec touch {} \\;',
    'git diff --output=x',
    'sed -n -i 1p src/a.js',
    'bash script.sh',
    'chmod 644 x',
    '# nothing',
  ],
  always: [
    '$cmd x',
    'cat sec*/key',
    'cat "secrets"/*',
    'cat */k[a-z]y',
    'cat {src,secrets}/key',
    'cat src/k*',
    'cd src && cat ../s?crets/*',
    'cat "secrets/$name"',
    'for f in secrets/*; do cat "$f"; done',
    'cp x src/gen*',
    `cat ${'{a,b}'.repeat(40)}`,
    '$(echo rm) x',
    '/bin/r? x',
    '{rm,x}',
    'git $action --force',
    'git push $flags',
    'git push origin --force',
    'git push -f',
    'git push --forc',
    'chmod 777 -vR x',
    'eval "$x"',
    '. ./other.sh',
    'echo "cm0geA==" | base64 -d | sh',
    'bash -c "$x"',
    'bash <(echo x)',
    'sh -c "echo &>/dev/null rm x"',
    'npm() { echo; }; npm test',
    'alias npm=x',
    'PATH=. npm test',
    'PATH=.; npm test',
    'export PATH=.',
    'env LD_PRELOAD=x.so npm test',
    'for PATH in .; do npm test; done',
    'env -S "rm x"',
    "GIT_PAGER='rm x' git log",
    "git -c alias.a='!rm x' a",
    "git rebase -x 'rm x' main",
    'npx rm x',
    'strace -f rm x',
    'echo rm | xargs -I{} sh -c "{} x"',
    'find . $options',
    'node -e "code()"',
    'echo code | node',
    "python3 -c 'code()'",
    "sed -n '1e rm x' src/a.js",
    'awk \'BEGIN { system("rm x") }\'',
    "x='a[$(rm x)]'; echo $((x))",
    "[ -v 'a[$(rm x)]' ]",
    '[ $x ]',
    'echo "unclosed',
    'npm test\r',
    'echo x > "$file"',
    'r{m},m} x',
    '<&-rm echo x',
    'echo $(>/dev/null ! rm x)',
    'cat secrets/key',
    'cat src/key',
    'cp x src/generated/a.js',
    'mv src old',
    `${'env '.repeat(20)}npm test`,
    `echo ${'a '.repeat(3000)}`,
    `echo ${'$('.repeat(5000)}`,
  ],
  never: [
    'rm x',
    'rm',
    '/bin/rm -rf x',
    'RM x',
    '\\rm x',
    'r""m x',
    "$'\\x72m' x",
    'npm test || rm x',
    'echo "$(rm x)"',
    'echo `rm x`',
    'echo x > >(rm x)',
    'cat <<E\n$(rm x)\nE',
    'x=$(rm x)',
    'case a in a) rm x;; esac',
    'f() { rm x; }',
    'A=1 rm x',
    'command rm x',
    'sudo -u root env A=1 timeout 5 rm x',
    'git ls-files | xargs -0 rm',
    'find . -exec rm {} +',
    'sh -c \'bash -c "rm x"\'',
    'eval "rm x"',
    'git push --force origin',
    'echo x > src/generated/a.js',
    'echo x &> deep/../generated/a.js',
    'cat < src/key',
    'cd src && echo x > generated/a.js',
  ],
}

describe('a command', () => {
  test.each(Object.entries(COMMANDS))('gets %s', async (expected, commands) => {
    const gateOf = gateUnder(RULES, toolsIn(project()))
    const wrong: string[] = []
    for (const command of commands) {
      const gate = await gateOf('shell', { command })
      if (gate !== expected) wrong.push(`${gate}: ${command.slice(0, 80)}`)
    }
    expect(wrong).toEqual([])
  })

  test('that cannot be read passes in auto mode if no rule says never, and anywhere if a rule is for all commands', async () => {
    const tools = toolsIn(tempDir())
    const call = { command: 'eval "$x" > /tmp/y' }
    expect(await gateUnder([{ tool: 'shell', match: '*', gate: 'none' }], tools)('shell', call)).toBe('approve')
    expect(await gateUnder([{ tool: 'shell', gate: 'none' }], tools)('shell', call)).toBe('none')
  })

  test.each([
    ['npm test -- a.js | tail -5', ['npm test *', 'tail *']],
    ['npm run build > logs/build.txt', ['> logs/**', 'npm run build *']],
    ['python -m pytest -k slow', ['python -m pytest *']],
    ['git -C app status', ['git -C app status']],
    ['rm -rf "old files"', ['rm -rf "old files"']],
    ['PATH=. make', ['PATH=.', 'make']],
    ['$cmd', []],
  ])('%s has the suggestion %j', async (command, patterns) => {
    const env = { agent: { name: 'test', tools: toolsIn(tempDir()), step() {} }, config: parseConfig({}) }
    expect((await explainGate(env, { tool: 'shell', args: { command } }, OPERATOR)).suggestedPatterns).toEqual(patterns)
  })
})

test.each([
  ['write_file', 'src/new/b.js', 'none'],
  ['write_file', 'docs/a.md', 'none'],
  ['write_file', 'src/../package.json', 'undo'],
  ['write_file', '.git/a.md', 'approve'],
  ['write_file', 'deep/a.js', 'never'],
  ['write_file', 'SRC/Generated/a.js', 'never'],
  ['write_file', 'alias.txt', 'never'],
  ['edit_file', 'src/generated/a.js', 'never'],
  ['read_file', 'src/a.js', 'none'],
  ['read_file', '.env', 'approve'],
  ['read_file', 'src/key', 'never'],
  ['list_files', 'secrets', 'never'],
])('%s of %s gets %s', async (tool, path, gate) => {
  const args = { path, content: '', oldText: 'a', newText: 'b' }
  expect(await gateUnder(RULES, toolsIn(project()))(tool, args)).toBe(gate)
})

test('only its own path loosens a guarded file, and only an absolute pattern one outside', async () => {
  const workdir = project()
  const outside = tempDir()
  const rules: Rules = [
    { tool: ['read_file', 'write_file'], gate: 'none' },
    { tool: 'read_file', match: '.env', gate: 'none' },
    { tool: 'write_file', match: `${outside}/logs/**`, gate: 'none' },
    { tool: 'shell', match: 'echo *', gate: 'none' },
  ]
  const gateOf = gateUnder(rules, toolsIn(workdir))
  expect(await gateOf('read_file', { path: '.env' })).toBe('none')
  expect(await gateOf('read_file', { path: 'src/.env' })).toBe('approve')
  expect(await gateOf('write_file', { path: '.git/config', content: '' })).toBe('approve')
  expect(await gateOf('shell', { command: `echo > ${outside}/logs/a` })).toBe('none')
  expect(await gateOf('shell', { command: `echo > ${outside}/a` })).toBe('approve')
})

test.each([
  ['hub_get_issue', {}, 'none'],
  ['hub_create', { repo: 'acme/shop', title: 'a; b' }, 'undo'],
  ['hub_create', { repo: ['acme/shop', 'other/shop'] }, 'approve'],
  ['hub_create', { repo: 'acme/../other' }, 'approve'],
  ['hub_create', {}, 'approve'],
  ['hub_get_issue', { branch: ' Main' }, 'never'],
  ['hub_create', { repo: 'acme/shop', options: { force: true } }, 'never'],
  ['db_query', { sql: 'SELECT 1' }, 'none'],
  ['db_query', { sql: 'SELECT 1', after: 'VACUUM' }, 'approve'],
  ['db_query', { sql: 'SELECT 1; VACUUM' }, 'approve'],
  ['db_query', { sql: 'SELECT 1; drop table a' }, 'always'],
  ['db_query', { batch: [{ sql: 'DROP TABLE a' }] }, 'never'],
])('%s with %j gets %s', async (tool, args, gate) => {
  const rules: Rules = [
    { tool: 'hub_get_*', gate: 'none' },
    { tool: 'hub_create', args: { repo: 'acme/*' }, gate: 'undo' },
    { tool: 'hub_*', args: { branch: 'main' }, gate: 'never' },
    { tool: 'hub_*', args: { 'options.force': true }, gate: 'never' },
    { tool: 'db_query', match: 'SELECT *', gate: 'none' },
    { tool: 'db_query', match: 'DROP *', gate: 'never' },
  ]
  expect(await gateUnder(rules, { [tool]: { gate: 'approve', run() {} } })(tool, args)).toBe(gate)
})

test.each([
  [{ tool: 'shell', match: 'curl * | sh', gate: 'never' }, 'rules[0].match: expected one command'],
  [{ tool: 'shell', match: [], gate: 'never' }, 'rules[0].match'],
  [{ tool: 'shell', gate: 'deny' }, 'rules[0].gate'],
  [{ tool: 'shell', pattern: 'rm *', gate: 'none' }, 'rules[0].pattern: unknown key'],
])('the rule %j is refused', (rule, message) => {
  expect(() => parseConfig({ rules: [rule] })).toThrow(message)
})
