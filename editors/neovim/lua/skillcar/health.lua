-- :checkhealth skillcar

local server = require("skillcar.server")

local M = {}

local MAX_PROBLEMS = 20

local function report_workspace(client)
  vim.health.start("skillcar in " .. (client.root_dir or "no folder"))
  local catalog = server.call(client, "catalog/list")
  local status = server.call(client, "server/status")
  vim.health.ok(("skillcar %s has %d skills on"):format(status.version, #catalog.skills))
  if status.watch.mode == "poll" then
    vim.health.info("Files are polled, so an edit can take two seconds to show")
  end
  for problem in vim.iter(catalog.problems):take(MAX_PROBLEMS) do
    local report = problem.severity == "error" and vim.health.error or vim.health.warn
    report(("%s:%d: %s"):format(problem.path, problem.line or 1, problem.message))
  end
  if #catalog.problems > MAX_PROBLEMS then
    vim.health.info(("%d more problems; run `skillcar check`"):format(#catalog.problems - MAX_PROBLEMS))
  end
end

function M.check()
  vim.health.start("skillcar")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end
  local command = vim.lsp.config.skillcar.cmd
  if type(command) == "table" then
    if vim.fn.executable(command[1]) == 0 then
      local advice = 'Put it on PATH, or set vim.lsp.config("skillcar", { cmd = { "/path/to/skillcar", "serve" } })'
      return vim.health.error(command[1] .. " was not found", advice)
    end
    vim.health.ok("Found " .. vim.fn.exepath(command[1]))
  end
  local ok, failure = pcall(function()
    local running = vim.lsp.get_clients({ name = "skillcar" })
    vim.iter(#running > 0 and running or { server.current() }):each(report_workspace)
  end)
  if not ok then
    vim.health.error(tostring(failure), "The server's own words are in " .. vim.lsp.log.get_filename())
  end
end

return M
