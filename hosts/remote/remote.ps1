# Sends this folder's work to the course's server, and prints the report.
#
#   powershell -ep bypass .\remote.ps1 check           runs the public test cases
#   powershell -ep bypass .\remote.ps1 submit          hands in your code and your write-up
#   powershell -ep bypass .\remote.ps1 run [CASE]      runs one test case, and shows what your program prints
#   powershell -ep bypass .\remote.ps1 profile [CASE]  shows where the time goes
param(
  [Parameter(Mandatory)][ValidateSet('check', 'submit', 'run', 'profile')][string]$Action,
  [string[]]$Case = @()
)
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
Set-Location -LiteralPath $PSScriptRoot
$server = '@URL@'
$lab = '@LAB@'

function Stop-With([string]$Message) {
  [Console]::Error.WriteLine($Message)
  exit 2
}

$token = $env:GPULAB_TOKEN
if (-not $token -and (Test-Path .gpulab-server)) { $token = (Get-Content -Force .gpulab-server)[1] }
if (-not $token) { Stop-With 'There is no token. Set GPULAB_TOKEN to the last part of your invitation link.' }

function Invoke-Server([string]$Path, [hashtable]$Options = @{}, [string]$Accept = 'application/json') {
  $headers = @{ Authorization = "Bearer $token"; Accept = $Accept }
  try {
    Invoke-WebRequest -UseBasicParsing -Uri "$server/api/v1/$Path" -Headers $headers @Options
  } catch {
    $reason = $_.Exception.Message
    if ("$($_.ErrorDetails)" -match '"message"') { $reason = ("$($_.ErrorDetails)" | ConvertFrom-Json).message }
    Stop-With $reason
  }
}

$wanted = '\.(cu|cuh|hip|c|cc|cpp|cxx|cl|clh|h|hh|hpp|hxx|inc|inl|ipp|tpp|mk)$|/(gnu)?makefile$'
if ($Action -eq 'submit') { $wanted += '|^\./[^/]*\.(pdf|md|docx|odt)$|\.(ipynb|cu\.txt|cpp\.txt)$' }
$files = @(Get-ChildItem -Recurse -File -Name | ForEach-Object { './' + $_.Replace('\', '/') } |
  Where-Object { $_ -match $wanted -and $_ -notmatch '/(\.|CMakeFiles/)' })
if (-not $files) { Stop-With 'This folder has no source files.' }

# PowerShell splits n=8,steps=2 at the comma.
$query = [uri]::EscapeDataString($Case -join ',')
$address = @{ check = 'checks'; submit = 'submissions'; run = "runs?case=$query"; profile = "runs?profile=1&case=$query" }[$Action]
$archive = [IO.Path]::GetTempFileName()
try {
  tar -czf $archive @files
  if ($LASTEXITCODE -ne 0) { Stop-With 'tar could not pack your files, so nothing was sent.' }
  $sent = Invoke-Server "labs/$lab/$address" @{ Method = 'Post'; InFile = $archive; ContentType = 'application/gzip' }
} finally {
  Remove-Item $archive
}
$receipt = $sent.Content | ConvertFrom-Json
if ($Action -eq 'submit') {
  $files | ForEach-Object { '  ' + $_.Substring(2) }
  $null = $sent.Content -match '"received":"([^"]*)"'
  "Submitted. The server received it at $($Matches[1]).`nSHA-256: $($receipt.sha256)`n"
}

$shown = ''
while ($true) {
  $answer = Invoke-Server "jobs/$($receipt.job)" -Accept 'text/plain'
  if ("$($answer.Headers['X-Gpulab-State'])" -notin 'queued', 'running') { break }
  if ($answer.Content -ne $shown) { [Console]::Error.Write($answer.Content) }
  $shown = $answer.Content
  Start-Sleep -Milliseconds 500
}
$answer.Content
