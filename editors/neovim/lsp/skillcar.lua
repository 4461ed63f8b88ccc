-- The server's defaults. Override them with `vim.lsp.config("skillcar", { ... })`.

---@type vim.lsp.Config
return {
  cmd = { "skillcar", "serve" },
  filetypes = { "markdown", "text", "json", "jsonc" },
  root_dir = function(buffer, on_dir)
    local path = vim.fs.normalize(vim.api.nvim_buf_get_name(buffer))
    local is_json = vim.startswith(vim.bo[buffer].filetype, "json")
    if is_json and not path:match("/%.?skillcar/settings%.json$") then
      return
    end
    -- A prompt in a temporary file belongs to the folder that Neovim was started in.
    on_dir(vim.fs.root(buffer, ".git") or vim.fn.getcwd())
  end,
}
