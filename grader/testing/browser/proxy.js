// proxy.js URL TOKEN APACHE_CONF, in the folder of a ServerFixture. It starts an OpenID Connect
// provider and Apache, both on loopback.
const assert = require('assert');
const { execSync, spawn } = require('child_process');
const { once } = require('events');
const fs = require('fs');
const https = require('https');
const net = require('net');
const { isSaved, openEditor, typeAtTop, withBrowser } = require('./browser.js');

const [serverUrl, token, configuration] = process.argv.slice(2);
const here = process.cwd();

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

async function freePort() {
  const server = net.createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

// Its sign-in page takes any password. The login becomes the user's e-mail address.
async function startProvider(url) {
  const { default: Provider } = await import(require.resolve('oidc-provider'));
  const server = https.createServer({ key: fs.readFileSync('key.pem'), cert: fs.readFileSync('certificate.pem') });
  const issuer = `https://127.0.0.1:${await listen(server)}`;
  server.on('request', new Provider(issuer, {
    clients: [{ client_id: 'gpulab', client_secret: 'invented', redirect_uris: [`${url}/oidc/callback`] }],
    claims: { email: ['email'], profile: ['name'] },
    findAccount: (context, id) => ({ accountId: id, claims: () => ({ sub: id, email: id }) }),
  }).callback());
  server.unref();
  return issuer;
}

function startApache(port, url, issuer) {
  const variables = {
    GPULAB_LISTEN: `127.0.0.1:${port}`,
    GPULAB_URL: url,
    GPULAB_SERVER: new URL(serverUrl).host,
    GPULAB_CERTIFICATE: `${here}/certificate.pem`,
    GPULAB_KEY: `${here}/key.pem`,
    GPULAB_PROXY_SECRET: fs.readFileSync('proxy-secret', 'utf8'),
    OIDC_ISSUER: issuer,
    OIDC_CLIENT: 'gpulab',
    OIDC_SECRET: 'invented',
    OIDC_PASSPHRASE: 'an-invented-passphrase',
    OIDC_CLAIM: 'email',
  };
  const modules = ['mpm_event', 'authn_core', 'authz_core', 'authz_user', 'ssl', 'headers', 'proxy', 'proxy_http', 'auth_openidc'];
  fs.chmodSync('.', 0o755);
  fs.writeFileSync('httpd.conf', [
    ...modules.map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`),
    ...Object.entries(variables).map(([name, value]) => `Define ${name} ${value}`),
    `Listen 127.0.0.1:${port}`, 'ServerName 127.0.0.1', 'PidFile httpd.pid', 'ErrorLog httpd.log', 'DefaultRuntimeDir .',
    'User #65534', 'Group #65534', `OIDCCABundlePath ${here}/certificate.pem`, `Include ${configuration}`, '',
  ].join('\n'));
  return spawn('/usr/sbin/apache2', ['-d', here, '-f', 'httpd.conf', '-DFOREGROUND'], { stdio: 'inherit', detached: true, env: {} });
}

async function signIn(profile, url, login) {
  // The provider's own pages ask another site for a font.
  await profile.route((address) => address.hostname !== '127.0.0.1', (route) => route.abort());
  const page = await profile.newPage();
  await page.goto(url);
  await page.fill('[name=login]', login);
  await page.fill('[name=password]', 'invented');
  await page.getByRole('button', { name: 'Sign-in' }).click();
  await page.getByRole('button', { name: 'Continue' }).click();
  return page;
}

async function test(newProfile, url) {
  // A student who claims to be on the staff is still a student.
  const options = { ignoreHTTPSErrors: true, extraHTTPHeaders: { 'X-Gpulab-User': 'sam' } };
  const script = (await newProfile(options)).request;
  for (let tries = 0; !await script.get(`${url}/healthz`).catch(() => null); tries += 1) {
    assert(tries < 100, 'Apache does not answer');
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  assert.strictEqual((await script.get(`${url}/api/v1/labs`)).status(), 401);
  assert.strictEqual((await script.get(`${url}/api/v1/labs`, { headers: { Authorization: `Bearer ${token}` } })).status(), 200);

  const student = await newProfile(options);
  await (await signIn(student, url, 'ana@example.edu')).locator('.who', { hasText: 'ana' }).waitFor();
  assert.strictEqual((await student.request.get(`${url}/staff`)).status(), 403);
  const page = await openEditor(student, `${url}/labs/double`);
  await typeAtTop(page, '// typed behind the proxy');
  await isSaved(page);
  await page.getByRole('button', { name: 'Check' }).click();
  await page.getByText('Score: 0 / 80').first().waitFor();

  await (await signIn(await newProfile(options), url, 'ana@elsewhere.example')).getByText('is not in this course').waitFor();
}

withBrowser(async (newProfile) => {
  execSync('openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1 ' +
    '-keyout key.pem -out certificate.pem 2>&1');
  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;
  const apache = startApache(port, url, await startProvider(url));
  try {
    await test(newProfile, url);
  } catch (error) {
    console.error(fs.readFileSync('httpd.log', 'utf8'));
    throw error;
  } finally {
    apache.kill();
  }
}).then(() => process.exit());
