-- Starts the server for prose buffers, and defines :Skillcar.

if vim.g.loaded_skillcar or vim.fn.has("nvim-0.11") == 0 then
  return
end
vim.g.loaded_skillcar = true

vim.api.nvim_create_autocmd("LspAttach", {
  group = vim.api.nvim_create_augroup("skillcar", {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "skillcar" then
      require("skillcar.completion").attach(client, event.buf)
    end
  end,
})

vim.api.nvim_create_user_command("Skillcar", function()
  require("skillcar.switches").pick()
end, { desc = "Switch a profile, a root, an extension or a skill on or off" })

vim.lsp.enable("skillcar")
