-- Run after the set-up of docs/editors.md, with `language.lan` in the current folder.
local messages = {}
vim.lsp.handlers["window/showMessage"] = function(_, result) table.insert(messages, result.message) end

local function ask(method, params)
  params.textDocument = vim.lsp.util.make_text_document_params()
  local _, answer = next(assert(vim.lsp.buf_request_sync(0, method, params, 60000)))
  return answer.result
end

local function session()
  vim.cmd("edit language.lan")
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end), "no diagnostics")
  local line = vim.fn.search("^test runs") - 1
  local hover
  assert(vim.wait(60000, function()
    hover = ask("textDocument/hover", { position = { line = line, character = 6 } })
    return hover ~= nil and hover.contents.value:find("passed") ~= nil
  end), "no hover")
  for _, lens in ipairs(ask("textDocument/codeLens", {})) do
    if lens.range.start.line == line and lens.command.command == "langlens.runTest" then
      ask("workspace/executeCommand", lens.command)
    end
  end
  assert(vim.wait(60000, function() return #messages > 0 end), "no message")
  return { diagnostic = vim.diagnostic.get(0)[1].message, hover = hover.contents.value, message = messages[1] }
end

local ok, result = pcall(session)
io.stdout:write(vim.json.encode(ok and result or { error = result }), "\n")
vim.cmd("qall!")
