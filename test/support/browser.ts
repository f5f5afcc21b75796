import { type Browser, chromium, firefox } from 'playwright-core'
import { programs } from './programs.ts'

/** A headless Chromium that calls nobody of its own accord. */
export function launchChromium(): Promise<Browser> {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ]
  return chromium.launch({ executablePath: programs.chromium, args })
}

/**
 * A stock Firefox, headless, driven over WebDriver BiDi. From 1.65 on, Playwright begins each profile with a command
 * that Firefox ESR 153 doesn't have.
 */
export function launchFirefox(): Promise<Browser> {
  // Otherwise it starts several processes for each page, most of them spares.
  const firefoxUserPrefs = {
    'dom.ipc.processPrelaunch.enabled': false,
    'dom.ipc.keepProcessesAlive.web': 1,
    'fission.autostart': false,
    'browser.newtab.preload': false,
    'browser.tabs.remote.separatePrivilegedContentProcess': false,
    'extensions.webextensions.remote': false,
    'network.process.enabled': false,
    // Playwright cannot ask for this in a stock Firefox.
    'ui.prefersReducedMotion': 1,
  }
  return firefox.launch({ channel: 'moz-firefox', executablePath: programs.firefox, firefoxUserPrefs })
}
