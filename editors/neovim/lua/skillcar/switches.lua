-- The picker: every profile, root, extension and skill of the workspace, to switch on or off.

local server = require("skillcar.server")

local M = {}

---@class skillcar.Switch
---@field label string
---@field is_on boolean
---@field note? string
---@field set fun(on: boolean): string? Returns why the switch had no effect, if it had none.
---@field question? fun(on: boolean): string? What the user must agree to first, if anything.

local function state(on)
  return on and "enabled" or "disabled"
end

local function all_roots_switch(call, is_on)
  return {
    label = "all roots, in every workspace",
    is_on = is_on,
    set = function(on)
      if call("settings/setAdditionalRoots", { enabled = on }).additionalRoots ~= on then
        return "another settings file keeps skills.additionalRoots false"
      end
    end,
  }
end

local function root_switch(call, root)
  return {
    label = "root " .. (root.aliasId or root.id),
    is_on = root.skillsEnabled == true,
    note = root.state == "available" and root.path or root.state,
    set = function(on)
      call("root/update", { root = root.id, skillsEnabled = on })
    end,
  }
end

local function extension_switch(call, extension)
  return {
    label = "extension " .. extension.name,
    is_on = extension.active,
    note = extension.state == "available" and extension.path or extension.state,
    set = function(on)
      if call("extension/setActivation", { extension = extension.id, state = state(on) }).extension.active ~= on then
        return "it is " .. extension.state
      end
    end,
  }
end

local function profile_switch(call, profile, active)
  return {
    label = "profile " .. profile.name,
    is_on = profile.name == active,
    note = ("%d on, about %d tokens"):format(profile.skills, profile.tokens),
    set = function(on)
      local now = call("profile/use", { profile = on and profile.name or vim.NIL }).active
      if (now == profile.name) ~= on then
        return ("SKILLCAR_PROFILE or the session chooses the profile %s"):format(now)
      end
    end,
  }
end

local function is_repository_file(path)
  return vim.endswith(vim.fs.normalize(path), "/.skillcar/settings.json")
end

local function skill_switch(call, skill)
  local function switch(on, dry_run)
    return call(
      "switch/set",
      { skills = { { skill = skill.reference, state = on and "on" or "off" } }, dryRun = dry_run }
    )
  end
  return {
    label = skill.reference,
    is_on = skill.enabled,
    note = skill.lockedScope and ("locked by the %s settings"):format(skill.lockedScope) or skill.description,
    question = function(on)
      local file = vim.iter(switch(on, true).files):find(is_repository_file)
      return file and ("This changes %s, which the repository shares."):format(file)
    end,
    set = function(on)
      return switch(on, false).skills[1].detail
    end,
  }
end

---@return skillcar.Switch[]
local function list_switches(client)
  local function call(method, params)
    return server.call(client, method, params)
  end
  local switches = {}
  local profiles = call("profile/list")
  for _, profile in ipairs(profiles.profiles) do
    table.insert(switches, profile_switch(call, profile, profiles.active))
  end
  local roots = call("root/list")
  if #roots.roots > 0 then
    table.insert(switches, all_roots_switch(call, roots.additionalRoots))
  end
  for _, root in ipairs(roots.roots) do
    table.insert(switches, root_switch(call, root))
  end
  for _, extension in ipairs(call("extension/list").extensions) do
    table.insert(switches, extension_switch(call, extension))
  end
  for _, skill in ipairs(call("catalog/list", { all = true }).skills) do
    if not skill.shadowedBy then
      table.insert(switches, skill_switch(call, skill))
    end
  end
  return switches
end

---@param switch skillcar.Switch
local function format(switch)
  local note = vim.fn.strcharpart(switch.note or "", 0, 80):gsub("%c+", " ")
  return vim.trim(("[%s] %s  %s"):format(switch.is_on and "x" or " ", switch.label, note))
end

---@param switch skillcar.Switch
local function flip(switch)
  local obstacle = switch.set(not switch.is_on)
  if obstacle then
    vim.notify(("skillcar: %s: %s"):format(switch.label, obstacle), vim.log.levels.WARN)
  else
    vim.notify(("skillcar: %s is %s"):format(switch.label, switch.is_on and "off" or "on"))
  end
end

local function reporting_errors(action, ...)
  local ok, failure = pcall(action, ...)
  if not ok then
    vim.notify("skillcar: " .. tostring(failure), vim.log.levels.ERROR)
  end
end

---@param switch skillcar.Switch
local function ask_and_flip(switch)
  local question = switch.question and switch.question(not switch.is_on)
  if not question then
    return flip(switch)
  end
  vim.ui.select({ "Change it", "Cancel" }, { prompt = question }, function(_, index)
    if index == 1 then
      reporting_errors(flip, switch)
    end
  end)
end

--- Offers the switches through `vim.ui.select`, and flips the one chosen.
function M.pick()
  reporting_errors(function()
    local switches = list_switches(server.current())
    if #switches == 0 then
      return vim.notify("skillcar: no skills here; add a repository with `skillcar root add PATH`")
    end
    vim.ui.select(switches, { prompt = "Switch on or off", kind = "skillcar", format_item = format }, function(switch)
      if switch then
        reporting_errors(ask_and_flip, switch)
      end
    end)
  end)
end

return M
