import { toJsxRuntime } from 'hast-util-to-jsx-runtime'
import { common, createLowlight } from 'lowlight'
import { type ReactNode, useMemo } from 'react'
import { Fragment, jsx, jsxs } from 'react/jsx-runtime'

const lowlight = createLowlight(common)

/** In a file of its own, so that the grammars load with the first code block. */
export default function Highlighted({ code, language }: { code: string; language: string }): ReactNode {
  return useMemo(
    () =>
      lowlight.registered(language) ? toJsxRuntime(lowlight.highlight(language, code), { Fragment, jsx, jsxs }) : code,
    [code, language],
  )
}
