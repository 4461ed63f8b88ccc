-- Opens Neovim's own completion menu as a reference is typed.

local M = {}

local function is_wanted()
  if vim.g.skillcar_completion ~= nil then
    return vim.g.skillcar_completion ~= false and vim.g.skillcar_completion ~= 0
  end
  -- These ask every server themselves, and a second menu would fight theirs.
  return not (package.loaded["blink.cmp"] or package.loaded["cmp"])
end

---@param client vim.lsp.Client
---@param buffer integer
function M.attach(client, buffer)
  if not is_wanted() then
    return
  end
  -- By default the first match is inserted at once, in the middle of what is being typed.
  local options = vim.bo[buffer].completeopt ~= "" and vim.bo[buffer].completeopt or vim.go.completeopt
  local flags = vim.split(options, ",", { trimempty = true })
  for _, flag in ipairs({ "menuone", "noinsert" }) do
    if not vim.list_contains(flags, flag) then
      table.insert(flags, flag)
    end
  end
  vim.bo[buffer].completeopt = table.concat(flags, ",")
  vim.lsp.completion.enable(true, client.id, buffer, { autotrigger = true })
end

return M
