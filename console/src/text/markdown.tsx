import { type ComponentProps, memo, type ReactNode } from 'react'
import ReactMarkdown, { type Components, type ExtraProps, type Options } from 'react-markdown'
import remarkBreaks from 'remark-breaks'
import remarkGfm from 'remark-gfm'
import remend from 'remend'
import { Fallback } from '../ui/placeholder.tsx'
import { splitBlocks } from './blocks.ts'
import { CodeBlock } from './code-block.tsx'

/** A single tilde is text, as in "5~10" and `HEAD~1`. */
const PLUGINS: Options['remarkPlugins'] = [[remarkGfm, { singleTilde: false }], remarkBreaks]
/** Parsing can take time that grows with the square of the length. */
const LONGEST_PARSED = 50_000

/** Only addresses that leave the console are links: a relative one could steer it, or sign it in as somebody else. */
export function Link({ href = '', children }: Pick<ComponentProps<'a'>, 'href' | 'children'>): ReactNode {
  const address = URL.canParse(href) ? new URL(href) : undefined
  if (!address || !/^(?:https?|mailto):$/.test(address.protocol) || address.origin === location.origin) return children
  return (
    <a href={address.href} title={address.href} target="_blank" rel="noreferrer">
      {children}
    </a>
  )
}

function Fence({ node }: ExtraProps): ReactNode {
  const code = node?.children[0]
  if (code?.type !== 'element') return null
  const text = code.children.map((child) => (child.type === 'text' ? child.value : '')).join('')
  const [, language] = /language-([^\s,]+)/.exec(String(code.properties.className)) ?? []
  return <CodeBlock code={text.replace(/\n$/, '')} language={language} />
}

const COMPONENTS: Components = {
  a: Link,
  // Loading an image would tell its host that the text was read, and whatever its address spells out.
  img: ({ src, alt }) => <Link href={String(src)}>Image: {alt || String(src ?? '')}</Link>,
  pre: Fence,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />,
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <div className="table-frame" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
}

const Block = memo(function Block({ text }: { text: string }): ReactNode {
  const plain = <p className="plain">{text}</p>
  if (text.length > LONGEST_PARSED && !text.startsWith('```')) return plain
  return (
    <Fallback to={plain}>
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </Fallback>
  )
})

/** An agent's text. HTML in it stays text. While it streams, marks that are not yet closed count as closed. */
export const Markdown = memo(function Markdown({
  text,
  isStreaming,
}: {
  text: string
  isStreaming?: boolean
}): ReactNode {
  const blocks = splitBlocks(text)
  return (
    <div className="markdown" dir="auto">
      {blocks.map((block) => (
        <Block
          key={block.offset}
          text={isStreaming && block === blocks.at(-1) ? remend(block.text, { linkMode: 'text-only' }) : block.text}
        />
      ))}
    </div>
  )
})
