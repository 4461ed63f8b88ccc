-- Calls skillcar's own methods on the connection that LSP uses.

local M = {}

-- A change may wait five seconds for another process.
local TIMEOUT_MS = 10000

--- The current buffer's server, else one for the current folder, which is started if need be.
---@return vim.lsp.Client
function M.current()
  local attached = vim.lsp.get_clients({ name = "skillcar", bufnr = 0 })[1]
  if attached then
    return attached
  end
  local cwd = vim.fn.getcwd()
  local config = vim.tbl_extend("force", vim.lsp.config.skillcar, { root_dir = vim.fs.root(cwd, ".git") or cwd })
  local id = vim.lsp.start(config, { attach = false, silent = true })
  local client = id and vim.lsp.get_client_by_id(id)
  local function is_ready()
    return client.initialized
  end
  if not client or not vim.wait(TIMEOUT_MS, is_ready, 10) then
    error("the server did not start; :checkhealth skillcar looks further", 0)
  end
  return client
end

--- The method's result. A refusal is raised with the server's own words.
---@param client vim.lsp.Client
---@param method string
---@param params? table
function M.call(client, method, params)
  local reply, failure = client:request_sync(method, params or vim.empty_dict(), TIMEOUT_MS)
  if not reply then
    error(("%s got no answer (%s)"):format(method, failure or "the server has stopped"), 0)
  elseif reply.err then
    error(reply.err.message, 0)
  end
  return reply.result
end

return M
