import './styles.css'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './app/app.tsx'
import { keepFocus } from './app/focus.ts'
import { countGesturesOnce } from './app/gestures.ts'
import { applyTheme } from './app/theme.ts'
import { startSignIn } from './sign-in/status.ts'

startSignIn()
applyTheme()
countGesturesOnce()
keepFocus()

createRoot(document.getElementById('root') ?? document.body).render(
  <StrictMode>
    <App />
  </StrictMode>,
)
