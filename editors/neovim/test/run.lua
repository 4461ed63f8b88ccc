-- Drives a child Neovim that has the plugin installed, one key at a time. Run by editors/test.sh.

local PATIENCE_MS = 60000

local Editor = {}
Editor.__index = Editor

function Editor.start(...)
  local channel = vim.fn.jobstart({ vim.v.progpath, "--embed", "--headless", "-n", ... }, { rpc = true })
  return setmetatable({ channel = channel }, Editor)
end

--- An editor on a new file, with the server attached.
function Editor.open(file)
  local editor = Editor.start(file)
  editor:await("the server", "return #vim.lsp.get_clients({ name = 'skillcar', bufnr = 0 }) == 1")
  return editor
end

function Editor:lua(code, ...)
  return vim.rpcrequest(self.channel, "nvim_exec_lua", code, { ... })
end

function Editor:await(what, code, ...)
  local arguments = { ... }
  local function holds()
    return self:lua(code, unpack(arguments))
  end
  if not vim.wait(PATIENCE_MS, holds, 10) then
    error(("never saw %s; the buffer holds %q"):format(what, self:text()))
  end
end

function Editor:press(keys)
  vim.rpcrequest(self.channel, "nvim_input", keys)
end

function Editor:text()
  return self:lua("return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\\n')")
end

--- Types a reference, lets the menu open at its slash, and accepts the one skill that is left.
function Editor:complete(typed)
  for key in typed:gmatch(".") do
    self:press(key)
    self:await("the menu after " .. key, "return vim.fn.pumvisible() == 1")
  end
  self:await("one match", "return #vim.fn.complete_info({ 'matches' }).matches == 1")
  self:press("<C-y>")
  self:await("the menu close", "return vim.fn.pumvisible() == 0")
end

--- Chooses the row of :Skillcar that starts with `row`, and returns what the user is told.
--- `answer` is the position of the choice to make if a question follows.
function Editor:flip(row, answer)
  return self:lua(
    [[
      local row, answer, told = ...
      vim.notify = function(message) told = message end
      vim.ui.select = function(items, options, choose)
        if options.kind ~= "skillcar" then
          return choose(items[assert(answer, options.prompt)], answer)
        end
        choose(vim.iter(items):find(function(item) return vim.startswith(options.format_item(item), row) end))
      end
      vim.cmd.Skillcar()
      return told
    ]],
    row,
    answer or false
  )
end

function Editor:health()
  self:lua("vim.cmd.checkhealth('skillcar')")
  self:await("the report", "return vim.bo.filetype == 'checkhealth'")
  return self:text()
end

local function skillcar(...)
  local result = vim.system({ "skillcar", ... }, { text = true }):wait()
  assert(result.code == 0, result.stderr)
  return result.stdout
end

local function assert_equal(actual, expected)
  assert(actual == expected, ("expected %s, got %s"):format(vim.inspect(expected), vim.inspect(actual)))
end

local function assert_contains(text, part)
  assert(text:find(part, 1, true), ("expected %q in:\n%s"):format(part, text))
end

local function test(name, body)
  body()
  io.write("ok: Neovim ", name, "\n")
end

for _, case in ipairs({
  { file = "prompt.md", typed = "/repo-a:de" },
  { file = "prompt.md", typed = "/dep" },
  { file = vim.fn.tempname() .. ".txt", typed = "/repo-a:de" },
}) do
  test(("completes %s in %s"):format(case.typed, vim.fs.basename(case.file)), function()
    local editor = Editor.open(case.file)
    editor:press("i")
    editor:complete(case.typed)
    assert_equal(editor:text(), "/repo-a:deploy ")
  end)
end

test("flips each kind of switch, as another process sees", function()
  local editor = Editor.start()
  for label, reference in pairs({
    ["all roots, in every workspace"] = "/repo-a:deploy",
    ["root repo-a"] = "/repo-a:deploy",
    ["extension suite"] = "/suite:pdf",
    ["/review"] = "/review",
  }) do
    assert_equal(editor:flip("[x] " .. label), ("skillcar: %s is off"):format(label))
    assert_equal(skillcar("list"):find(reference, 1, true), nil)
    assert_equal(editor:flip("[ ] " .. label), ("skillcar: %s is on"):format(label))
    assert_contains(skillcar("list"), reference)
  end
end)

test("asks before it changes the repository's settings", function()
  local editor = Editor.start()
  skillcar("disable", "--shared", "/review")
  assert_equal(editor:flip("[ ] /review", 2), vim.NIL)
  assert_equal(skillcar("list"):find("/review", 1, true), nil)
  assert_equal(editor:flip("[ ] /review", 1), "skillcar: /review is on")
  assert_contains(skillcar("list"), "/review")
end)

test("chooses a profile, and none", function()
  local editor = Editor.start()
  skillcar("disable", "/review")
  skillcar("profile", "save", "focus")
  skillcar("enable", "/review")
  assert_equal(editor:flip("[ ] profile focus  3 on"), "skillcar: profile focus is on")
  assert_equal(skillcar("list"):find("/review", 1, true), nil)
  assert_equal(editor:flip("[x] profile focus"), "skillcar: profile focus is off")
  assert_contains(skillcar("list"), "/review")
end)

test("says why a locked skill stays off", function()
  skillcar("disable", "--user", "/review")
  assert_contains(Editor.open("prompt.md"):flip("[ ] /review  locked"), "skills.disabled of the user settings")
  skillcar("reset", "--user", "/review")
end)

test("reports the skills and their problems in the health check", function()
  local broken = ".agents/skills/broken"
  vim.fn.mkdir(broken)
  vim.fn.writefile({ "---", "name: broken" }, broken .. "/SKILL.md")
  local report = Editor.start():health()
  vim.fn.delete(broken, "rf")
  assert_contains(report, "has 4 skills on")
  assert_contains(report, "broken/SKILL.md:1: The header that opens here is never closed")
end)

test("reports a missing binary in the health check", function()
  local editor = Editor.start("--cmd", "lua vim.lsp.config('skillcar', { cmd = { 'no-skillcar' } })")
  assert_contains(editor:health(), "no-skillcar was not found")
end)
