import { load, save, useStored } from './storage.ts'

export const THEMES = ['system', 'light', 'dark'] as const
export type Theme = (typeof THEMES)[number]

export const useTheme = (): Theme => useStored<Theme>('theme') ?? 'system'

export function setTheme(theme: Theme): void {
  save('theme', theme)
  applyTheme()
}

export function applyTheme(): void {
  document.documentElement.dataset.theme = load<Theme>('theme') ?? 'system'
}
