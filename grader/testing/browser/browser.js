// What the browser tests share. With GPULAB_SCREENSHOTS set to a folder, they leave pictures there.
// GPULAB_BROWSER_SECONDS shortens the wait for a step that fails.
const assert = require('assert');
const { execSync } = require('child_process');
const { chromium } = require('playwright-core');

// Runs `test` with a function that opens a new browser profile. A script's error on any page, or
// anything that the content security policy blocks, fails the test.
async function withBrowser(test) {
  const browser = await chromium.launch({
    executablePath: execSync('command -v chromium').toString().trim(),
    args: ['--no-proxy-server'],
  });
  const errors = [];
  const newProfile = async (options) => {
    const profile = await browser.newContext({ viewport: { width: 1360, height: 820 }, ...options });
    profile.setDefaultTimeout(Number(process.env.GPULAB_BROWSER_SECONDS ?? 180) * 1000);
    profile.on('weberror', (error) => errors.push(error.error().stack));
    profile.on('console', (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()));
    return profile;
  };
  try {
    await test(newProfile);
    assert.deepStrictEqual(errors, []);
  } catch (error) {
    console.error(error, errors);
    process.exitCode = 1;
  }
  await browser.close();
}

// Checks that the page fits a phone, too.
async function look(page, name) {
  const folder = process.env.GPULAB_SCREENSHOTS;
  const size = page.viewportSize();
  if (folder) await page.screenshot({ path: `${folder}/${name}.png` });
  await page.setViewportSize({ width: 375, height: 740 });
  await page.emulateMedia({ colorScheme: 'dark' });
  assert(await page.evaluate(() => document.documentElement.scrollWidth <= 375), `${name} is wider than a phone`);
  if (folder) await page.screenshot({ path: `${folder}/${name}-phone.png`, fullPage: true });
  await page.setViewportSize(size);
  await page.emulateMedia({ colorScheme: 'light' });
}

async function openEditor(profile, address) {
  const page = await profile.newPage();
  await page.goto(address);
  await page.waitForSelector('[data-ready]');
  return page;
}

const codeIn = (page) => page.evaluate(() => document.querySelector('.CodeMirror').CodeMirror.getValue());

async function typeAtTop(page, text) {
  await page.locator('.CodeMirror').click();
  await page.keyboard.press('Control+Home');
  await page.keyboard.insertText(`${text}\n`);
}

const isSaved = (page) => page.locator('#saved', { hasText: /^Saved$/ }).waitFor();

module.exports = { codeIn, isSaved, look, openEditor, typeAtTop, withBrowser };
