// measure.js FOLDER [PART...]: the parts are comments and term. All students are invented. They hand
// in copies of one reference, so each lab is really graded once, and every student is really marked.
const { execFileSync, spawn } = require('child_process');
const { once } = require('events');
const fs = require('fs');

const [scratch, ...wanted] = process.argv.slice(2);
process.chdir(scratch);
const gpulab = (...words) => execFileSync('gpulab', words, { stdio: ['ignore', 'pipe', 'ignore'] }).toString();
const names = (count) => Array.from({ length: count }, (_, i) => `student${i}`);
const sheet = (file, lines) => fs.writeFileSync(file, [...lines, ''].join('\n'));
const labs = fs.readdirSync(`${__dirname}/../../reference`);

// Each student has three comments, and one in ten is a day late.
function makeTerm(students, ids) {
  const term = `term-${students}-${ids.length}`;
  fs.mkdirSync(`${term}/staff`, { recursive: true });
  fs.mkdirSync(`${term}/labs`);
  sheet(`${term}/staff/roster.csv`, ['student', ...names(students)]);
  sheet(`${term}/staff/policy.csv`, ['setting,value', 'time zone,UTC', 'late percent per day,10', 'slip days,3', 'deadline,2027-03-01']);
  for (const lab of ids) {
    const folder = `${term}/labs/${lab}`;
    const work = `${__dirname}/../../reference/${lab}/openmp/handout`;
    fs.rmSync('class', { recursive: true, force: true });
    for (const student of names(students)) fs.cpSync(work, `class/${student}`, { recursive: true });
    fs.mkdirSync(`${folder}/staff`, { recursive: true });
    fs.writeFileSync(`${folder}/.lock`, '');
    if (fs.existsSync(`results/${lab}`)) fs.cpSync(`results/${lab}`, `${folder}/results`, { recursive: true });
    sheet(`${folder}/staff/times.csv`, ['student,submitted', ...names(students).map((student, i) => `${student},2027-03-0${i % 10 ? 1 : 2} 12:00`)]);
    sheet(`${folder}/staff/rubric.csv`, ['item,marks,text', ...names(200).map((_, i) => `item${i},-0.1,An invented item.`)]);
    sheet(`${folder}/staff/comments.csv`, ['student,file,line,item,text,attempt',
      ...names(students).flatMap((student) => [1, 2, 3].map((line) => `${student},,${line},,An invented comment.,1`))]);
    gpulab('batch', lab, 'class', '--out', folder);
    if (fs.existsSync(`${folder}/results`)) fs.cpSync(`${folder}/results`, `results/${lab}`, { recursive: true });
  }
  return term;
}

async function serve(term) {
  const process = spawn('gpulab', ['serve', term, '--listen', '127.0.0.1:0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  await once(process.stdout, 'data');
  const link = gpulab('invite', term, 'mo', '--marker').trim().split('\t')[1];
  const cookie = (await fetch(link, { redirect: 'manual' })).headers.get('set-cookie').split(';')[0];
  // A result has its measured times in it, so a second grading would change it.
  const folder = `${term}/labs/kalman/results`;
  const results = () => fs.readdirSync(folder).map((file) => fs.readFileSync(`${folder}/${file}`)).join();
  return { process, cookie, url: new URL(link).origin, results };
}

// The milliseconds from sending a comment to having the page with its new mark.
async function saveComment(server, turn) {
  const address = `${server.url}/staff/labs/kalman/student?id=student${turn % 30}`;
  const page = await (await fetch(address, { headers: { Cookie: server.cookie } })).text();
  const markIn = (html) => html.match(/id="mark">([^<]*)/)[1];
  const body = new FormData();
  for (const field of ['form-token', 'version', 'cell:attempt']) {
    body.append(field, [...page.matchAll(new RegExp(`"${field}" value="([^"]*)`, 'g'))].pop()[1]);
  }
  for (const [field, value] of [['sheet', 'comments.csv'], ['cell:line', '4'], ['cell:item', `item${turn}`]]) body.append(field, value);
  const start = performance.now();
  const response = await fetch(address, { method: 'POST', body, headers: { Cookie: server.cookie } });
  const answer = await response.text();
  const taken = performance.now() - start;
  if (!response.ok || markIn(answer) === markIn(page)) throw new Error(`The mark has not moved: ${answer.slice(0, 300)}`);
  return taken;
}

// The pauses let the servers write their gradebooks meanwhile, as they would under real markers.
async function comments() {
  const servers = [await serve(makeTerm(30, ['kalman'])), await serve(makeTerm(1000, ['kalman']))];
  const results = servers.map((server) => server.results()).join();
  const times = [[], []];
  try {
    for (let turn = 0; turn < 200; turn += 1) {
      for (const i of [0, 1]) times[i].push(await saveComment(servers[i], turn));
      await new Promise((resolve) => setTimeout(resolve, 150));
    }
  } finally {
    for (const server of servers) server.process.kill();
  }
  for (const [name, place] of [['median', 100], ['95th percentile', 190]]) {
    const [few, many] = times.map((all) => all.sort((a, b) => a - b)[place]);
    console.log(`comments: the ${name} is ${few.toFixed(1)} ms with 30 students, and ${many.toFixed(1)} ms with 1,000: ${(many / few).toFixed(2)} times`);
  }
  console.log(`comments: ${results === servers.map((server) => server.results()).join() ? 'nothing' : 'SOMETHING'} was graded again`);
}

function term() {
  for (const [students, count] of [[100, 15], [1000, 3], [1000, 15]]) {
    const folder = makeTerm(students, labs.slice(0, count));
    const start = performance.now();
    gpulab('term', folder);
    const taken = performance.now() - start;
    console.log(`term: ${students} students and ${count} labs take ${(taken / 1000).toFixed(1)} s, ` +
      `or ${(taken / students / count).toFixed(2)} ms for each student and lab`);
  }
}

(async () => {
  for (const part of [comments, term]) {
    if (wanted.length === 0 || wanted.includes(part.name)) await part();
  }
})();
