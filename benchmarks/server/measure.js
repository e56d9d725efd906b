// measure.js FOLDER [PART...]: the parts are rush, pages, check and flood. All students are invented.
const { execFileSync, spawn } = require('child_process');
const { once } = require('events');
const fs = require('fs');

const [scratch, ...wanted] = process.argv.slice(2);
process.chdir(scratch);
const lab = 'kalman';
const gpulab = (...words) => execFileSync('gpulab', words, { stdio: ['ignore', 'pipe', 'ignore'] }).toString();
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
const quantile = (values, share) => [...values].sort((a, b) => a - b)[Math.ceil(share * values.length) - 1];
const names = (count) => Array.from({ length: count }, (_, i) => `student${i}`);

async function seconds(work) {
  const start = process.hrtime.bigint();
  await work();
  return Number(process.hrtime.bigint() - start) / 1e9;
}

gpulab('start', lab, 'work', '--solution', 'openmp/handout');
const source = fs.readFileSync('work/solution.cpp', 'utf8');
let edits = 0;
const newSource = () => `${source}// Edit ${edits += 1}\n`;

class Server {
  constructor(term, students) {
    this.term = term;
    fs.mkdirSync(`${term}/staff`, { recursive: true });
    fs.writeFileSync(`${term}/staff/roster.csv`, ['student', ...names(students), ''].join('\n'));
    gpulab('invite', term, '--json', 'invitations.json');
    this.tokens = JSON.parse(fs.readFileSync('invitations.json')).invitations.map(({ token }) => token);
  }

  async start(...options) {
    this.process = spawn('gpulab', ['serve', this.term, '--listen', '127.0.0.1:0', ...options], { stdio: ['ignore', 'pipe', 'inherit'] });
    this.url = String((await once(this.process.stdout, 'data'))[0]).trim().split(' ').pop();
    return this;
  }

  async stop() {
    this.process.kill();
    await once(this.process, 'exit');
  }

  async api(student, path, options) {
    const headers = { Authorization: `Bearer ${this.tokens[student]}` };
    const response = await fetch(`${this.url}/api/v1/${path}`, { headers, ...options });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }

  async send(student, what) {
    const body = new FormData();
    body.append('file', new Blob([newSource()]), 'solution.cpp');
    return (await this.api(student, `labs/${lab}/${what}`, { method: 'POST', body })).job;
  }

  async count(state, student, jobs) {
    return (await Promise.all(jobs.map((job) => this.api(student, `jobs/${job}`)))).filter((job) => job.state === state).length;
  }

  get mebibytes() {
    return fs.readFileSync(`/proc/${this.process.pid}/status`, 'utf8').match(/VmRSS:\s*(\d+)/)[1] / 1024;
  }
}

async function rush() {
  const server = await new Server('rush', 300).start();
  const times = await Promise.all(names(300).map(async (_, student) => {
    await pause(60 * Math.random());
    return seconds(() => server.send(student, 'submissions'));
  }));
  const graded = fs.readdirSync('rush/jobs').filter((job) => fs.existsSync(`rush/jobs/${job}/result.json`)).length;
  console.log(`rush: ${times.length} acknowledged, 95% within ${quantile(times, 0.95).toFixed(3)} s, ` +
    `the slowest in ${quantile(times, 1).toFixed(3)} s; ${graded} jobs finished meanwhile`);
  await server.stop();
}

// Fills a term as if each student had made 30 attempts, and had a time and a released mark. The rows
// and records are written directly, since grading that many would take days. The lab's class.json
// is one real student's row, repeated.
async function filledServer(students, row) {
  const server = new Server(`pages${students}`, students);
  const folder = `${server.term}/labs/${lab}`;
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(`${server.term}/staff/policy.csv`, 'setting,value\nmarks released,yes\n');
  fs.writeFileSync(`${folder}/class.json`, JSON.stringify({ ...row, rows: names(students).map((student) => ({ ...row.rows[0], student })) }));
  execFileSync('sqlite3', [`${server.term}/server.db`, `
    WITH RECURSIVE attempt(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM attempt WHERE n < 30)
    INSERT INTO jobs SELECT hex(randomblob(16)), name, '${lab}', 'submission', 'done', 1800000000000000000 + n * 60000000000,
      hex(randomblob(32)), 4000, '', 'Score: 80 / 100', '' FROM attempt, accounts;
    INSERT INTO best_times SELECT '${lab}', 'OpenMP', name, 1 + abs(random() % 1000) / 100.0 FROM accounts;
    INSERT INTO reference_times VALUES ('${lab}', 'OpenMP', 0.001, 5, 0.5);`]);
  // This lock keeps the server from writing class.json anew.
  server.lock = spawn('flock', [`${folder}/.lock`, 'cat'], { stdio: ['pipe', 'ignore', 'ignore'] });
  await server.start();
  server.cookies = [];
  for (const token of server.tokens) {
    server.cookies.push((await fetch(`${server.url}/join/${token}`, { redirect: 'manual' })).headers.get('set-cookie').split(';')[0]);
  }
  return server;
}

async function pages() {
  fs.mkdirSync('class/one', { recursive: true });
  fs.writeFileSync('class/one/solution.cpp', source);
  gpulab('batch', lab, 'class', '--out', 'one');
  const row = JSON.parse(fs.readFileSync('one/class.json'));
  const servers = [await filledServer(30, row), await filledServer(1000, row)];
  const paths = ['/', `/labs/${lab}`, `/labs/${lab}/draft`, `/labs/${lab}/handout/`, `/labs/${lab}/submissions`, `/labs/${lab}/leaderboard`];
  const load = async (server, path, turn) => {
    const response = await fetch(server.url + path, { headers: { Cookie: server.cookies[turn % server.cookies.length] } });
    if (!response.ok) throw new Error(await response.text());
    await response.text();
  };
  for (const path of paths) {
    const times = [[], []];
    for (let turn = 0; turn < 300; turn += 1) {
      for (const i of [0, 1]) times[i].push(await seconds(() => load(servers[i], path, 7 * turn)));
    }
    const [few, many] = times.map((all) => 1000 * quantile(all, 0.5));
    console.log(`pages: ${path} takes ${few.toFixed(2)} ms with 30 students, and ${many.toFixed(2)} ms with 1,000: ${(many / few).toFixed(2)} times`);
  }
  const memory = [];
  for (let round = 0; round < 6; round += 1) {
    await Promise.all(paths.map(async (path) => {
      for (let turn = 0; turn < 1000; turn += 1) await load(servers[1], path, turn);
    }));
    memory.push(servers[1].mebibytes.toFixed(1));
  }
  console.log(`pages: memory after each 6,000 requests, in MiB: ${memory.join(', ')}`);
  for (const server of servers) {
    await server.stop();
    server.lock.stdin.end();
  }
}

async function check() {
  const server = await new Server('check', 1).start();
  process.env.GPULAB_TOKEN = server.tokens[0];
  const times = [[], []];
  for (let round = 0; round < 5; round += 1) {
    for (const [i, options] of [[], ['--server', server.url]].entries()) {
      fs.writeFileSync('work/solution.cpp', newSource());
      times[i].push(await seconds(() => gpulab('check', 'work', ...options)));
    }
  }
  const [local, remote] = times.map((all) => quantile(all, 0.5));
  console.log(`check: ${local.toFixed(2)} s here, and ${remote.toFixed(2)} s through the server`);
  await server.stop();
}

// With one worker, since a second would take the check at once.
async function flood() {
  const server = await new Server('flood', 2).start('--workers', '1');
  const jobs = [];
  for (let i = 0; i < 100; i += 1) jobs.push(await server.send(0, 'submissions'));
  const before = await server.count('done', 0, jobs);
  const own = await server.send(1, 'checks');
  while (await server.count('queued', 1, [own]) > 0) await pause(0.1);
  console.log(`flood: the check waited for ${await server.count('done', 0, jobs) - before} of the other student's 100 jobs`);
  await server.stop();
}

(async () => {
  gpulab('check', 'work'); // Compiles the course's own code.
  for (const part of [rush, pages, check, flood]) {
    if (wanted.length === 0 || wanted.includes(part.name)) await part();
  }
})();
