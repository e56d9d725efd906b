// staffs_term.js URL STUDENT_TOKEN MARKER_TOKEN LECTURER_TOKEN, in the folder of a ServerFixture.
const assert = require('assert');
const { execSync } = require('child_process');
const fs = require('fs');
const { look, withBrowser } = require('./browser.js');

const [url, studentToken, markerToken, lecturerToken] = process.argv.slice(2);
const lab = `${url}/staff/labs/double`;
const file = (name, text) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(text) });
const press = (page, name) => page.getByRole('button', { name }).first().click();
const hasMark = (page, mark) => page.locator('#mark', { hasText: mark }).waitFor();

async function signIn(newProfile, token) {
  const page = await (await newProfile()).newPage();
  await page.goto(`${url}/join/${token}`);
  return page;
}

async function confirm(page) {
  await Promise.all([page.waitForNavigation(), press(page, 'Confirm')]);
}

// The gradebook follows an edit after a moment.
async function reloadUntil(page, text) {
  for (let tries = 0; await page.getByText(text).count() === 0; tries += 1) {
    assert(tries < 600, `The page never says "${text}"`);
    await page.waitForTimeout(500);
    await page.reload();
  }
}

async function saveSettings(page, settings) {
  for (const [name, value] of Object.entries(settings)) await page.getByLabel(name, { exact: true }).fill(value);
  await press(page, 'Save the settings');
  await page.getByText('Nothing has been saved yet').waitFor();
}

async function setUpTerm(page) {
  await page.getByRole('link', { name: 'Term' }).click();
  await page.getByLabel('The roster').setInputFiles(file('class.csv',
    'Student;Name;ID;Email\nana;Ana Invented;4411;ana@example.edu\nbo;Bo Sample;4412;\ncy;Cy Madeup;4413;\ndi;Di Absent;4414;\n'));
  await press(page, 'Upload the roster');
  await confirm(page);
  await page.getByText('It lists 4 students').waitFor();
  await saveSettings(page, { 'time zone': 'UTC', 'late percent per day': '10', 'slip days': '3' });
  await confirm(page);

  await page.goto(`${lab}/settings`);
  await saveSettings(page, { deadline: '2026-03-01 17:00', weight: '2' });
  await confirm(page);
  await page.getByLabel('Student or team').fill('bo');
  await page.getByLabel('New deadline').fill('2026-03-05');
  await press(page, 'Add the extension');
  await confirm(page);
  await look(page, 'settings');
  await page.getByLabel("The platform's file").setInputFiles(file('submissions.tar', execSync('tar -c -C canvas .')));
  await press(page, 'Upload');
  await page.getByText('a Canvas download, with 3 submissions').waitFor();
  await confirm(page);
  await page.goto(`${lab}/queue`);
  await reloadUntil(page, 'It is marked LATE');
  await page.goto(`${lab}/settings`);
  await page.getByLabel("The platform's file").setInputFiles(file('submissions.json',
    JSON.stringify([{ user_id: 4411, late: true, submitted_at: '2026-03-02T09:00:00Z', attachments: [{ id: 901 }, { id: 902 }] }])));
  await Promise.all([page.waitForNavigation(), press(page, 'Upload')]);

  await page.goto(`${lab}/rubric`);
  await page.getByLabel('New section').fill('Write-up / 10');
  await press(page, 'Add the section');
  await confirm(page);
  await page.getByLabel('New item', { exact: true }).fill('copy');
  await page.getByLabel('Marks for the new item').fill('-2');
  await page.getByLabel('Text of the new item').fill('This copy is not needed.');
  await press(page, 'Add the item');
  await page.getByLabel('Marks for copy').waitFor();
  await page.goto(`${lab}/queue`);
  await reloadUntil(page, 'Students waiting: 3');
}

async function markWriteUp(page, marks) {
  await page.getByLabel('Write-up / 10').fill(marks);
  await page.keyboard.press('Enter');
}

async function markTogether(marker, lecturer) {
  await marker.goto(`${lab}/queue`);
  await marker.locator('button:focus').waitFor(); // A browser gives the focus some time after the load.
  await marker.keyboard.press('Enter');
  await marker.getByRole('heading', { name: 'Ana Invented' }).waitFor();
  await marker.getByText('I copy the input first. <b>Ana').waitFor();
  await lecturer.reload();
  await lecturer.getByText('Open for mo').waitFor();
  await look(lecturer, 'queue');
  await press(lecturer, 'Take the next student');
  await lecturer.getByRole('heading', { name: 'Bo Sample' }).waitFor();
  await markWriteUp(lecturer, '5');
  await hasMark(lecturer, '61 / 90');
  await lecturer.keyboard.press('k');
  await lecturer.getByRole('heading', { name: 'The class' }).waitFor(); // ana is taken.
  await lecturer.getByRole('link', { name: 'ana', exact: true }).click();
  await lecturer.getByText('This work is open for mo too').waitFor();

  await marker.getByLabel('Write-up / 10').fill('8'); // It must outlast the saving of a comment.
  await marker.locator('.line[data-line="9"]').click();
  await marker.getByRole('radio', { name: 'copy' }).check();
  await marker.getByLabel('Your own words').fill('=Read <input> directly.');
  await look(marker, 'marking-comment');
  await marker.keyboard.press('Control+Enter');
  await marker.locator('.from-staff', { hasText: 'not needed. =Read <input> directly. (−2)' }).waitFor();
  await press(marker, 'Save the marks');
  await hasMark(marker, '62 / 90');
  const finding = marker.locator('.note', { hasText: 'unchecked-allocation' });
  await finding.getByText('Waive', { exact: true }).click();
  await finding.getByRole('textbox').fill('Agreed in class.');
  await marker.keyboard.press('Enter');
  await hasMark(marker, '82 / 90');
  await marker.evaluate(() => scrollTo(0, 0));
  await look(marker, 'marking');

  await markWriteUp(lecturer, '3');
  await lecturer.getByText('nothing was saved').waitFor();
  await hasMark(lecturer, '82 / 90');
  assert.strictEqual(await lecturer.getByLabel('Write-up / 10').inputValue(), '3');
  await lecturer.getByLabel('Write-up / 10').fill('8');
  await lecturer.goto(lab);

  await marker.goto(`${lab}/queue`);
  await press(marker, 'Hide names');
  await marker.getByRole('button', { name: 'Show names' }).waitFor();
  await press(marker, 'Take the next student');
  await marker.getByRole('heading', { name: /^Student [0-9a-f]{6}/ }).waitFor();
  assert(!/Madeup|\bcy\b/.test(await marker.locator('body').innerText() + marker.url()));
  await markWriteUp(marker, '10');
  await hasMark(marker, '90 / 90');
  await marker.keyboard.press('n');
  await marker.getByText('Nobody is waiting').waitFor();
  await press(marker, 'Show names');
  await marker.getByRole('button', { name: 'Hide names' }).waitFor();
  assert.strictEqual(await marker.getByRole('link', { name: 'Settings' }).count(), 0);
  await marker.goto(`${lab}/similar`);
  await marker.getByRole('heading', { name: 'similar work' }).waitFor();
}

async function release(lecturer, student) {
  await student.goto(`${url}/labs/double/marks`);
  await student.getByText('when the staff release it').waitFor();
  await lecturer.goto(`${lab}/rubric`);
  await lecturer.getByLabel('Finding').fill('leak');
  await lecturer.getByLabel('Reason, which students read').fill('The hand-out did not ask for it.');
  await look(lecturer, 'rubric');
  await press(lecturer, 'See whose marks would move');
  await lecturer.getByText('Marks that would move: 2').waitFor();
  await look(lecturer, 'confirm');
  await confirm(lecturer);
  await lecturer.goto(lab);
  await lecturer.getByText('3 scores: median').waitFor();
  await look(lecturer, 'class');
  await lecturer.goto(`${lab}/settings`);
  await saveSettings(lecturer, { 'marks released': 'yes' });
  await confirm(lecturer);
}

async function appeal(student, marker) {
  await reloadUntil(student, 'Mark: 86 / 90');
  await student.getByText('Slip days left: 2 of 3').waitFor();
  await student.locator('.line[data-line="9"] + .from-staff', { hasText: 'Read <input> directly' }).waitFor();
  await student.getByText('Ask for a regrade').click();
  await student.getByLabel('Section').selectOption('Write-up');
  await student.getByLabel('Why should').fill('=The table is on <page> 2.');
  await press(student, 'Send the request');
  await student.getByText('answer will appear here').waitFor();

  await marker.goto(`${lab}/queue`);
  await reloadUntil(marker, 'asks for a regrade of write-up');
  await press(marker, 'Take the next student');
  await markWriteUp(marker, '9');
  await hasMark(marker, '87 / 90');
  await marker.getByLabel('Answer, which the student reads').fill('It is, but it has no units.');
  await press(marker, 'Save the answer');
  await marker.getByText('answer: none → It is').waitFor();
  await marker.getByRole('link', { name: 'Log' }).click();
  await look(marker, 'log');
  await marker.locator('tr', { hasText: '86 / 90 → 87 / 90' }).getByRole('button', { name: 'Undo' }).click();
  await confirm(marker);
  await reloadUntil(student, 'It is, but it has no units.');
  await reloadUntil(student, 'Mark: 86 / 90');
  await look(student, 'marks');
}

async function exportTerm(page) {
  while ((await page.request.get(`${url}/staff/term/gradebook.csv`)).status() === 503) await page.waitForTimeout(500);
  await page.goto(`${url}/staff/term`);
  await look(page, 'term');
  await page.locator('[action$=export] [type=file]').setInputFiles(file('grades.csv',
    'Student,ID,Section,Double it (7)\nPoints Possible,,,45\n"Invented, Ana",4411,A,\n'));
  await press(page, 'Make the file to import');
  await page.getByText('It has 1 mark').waitFor();
  await look(page, 'exported');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('link', { name: 'canvas.csv' }).click()]);
  assert(fs.readFileSync(await download.path(), 'utf8').includes('4411,A,43\n'));
}

withBrowser(async (newProfile) => {
  const lecturer = await signIn(newProfile, lecturerToken);
  const marker = await signIn(newProfile, markerToken);
  const student = await signIn(newProfile, studentToken);
  await setUpTerm(lecturer);
  await markTogether(marker, lecturer);
  await release(lecturer, student);
  await appeal(student, marker);
  await exportTerm(lecturer);
});
