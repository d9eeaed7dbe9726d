extends RefCounted
# Writes replies as JSON. Most of a state is as it was a step ago, so the text of each part is kept.

const _Json = preload("json.gd")
const DEEPEST := 4


class UncheesePart:
	var key: String  # as JSON, with its colon
	var value: Variant
	var text := ""
	var parts := {}


var _parts := {}


func write(reply: Dictionary, nan: String) -> String:
	return _table(reply.duplicate(true), nan, _parts, 1)  # an adapter may change its own in place


static func _table(table: Dictionary, nan: String, parts: Dictionary, depth: int) -> String:
	var members := PackedStringArray()
	for key in table:
		var part: UncheesePart = parts.get(key)
		if part == null:
			part = UncheesePart.new()
			part.key = _Json.write(str(key)) + ":"
			parts[key] = part
		var value = table[key]
		var type := typeof(value)
		var may_have_changed := type == TYPE_OBJECT or type > TYPE_ARRAY or part.text == ""
		if may_have_changed or type != typeof(part.value) or value != part.value:
			part.value = value
			if type == TYPE_DICTIONARY and depth < DEEPEST:
				part.text = part.key + _table(value, nan, part.parts, depth + 1)
			elif depth == 1 and type == TYPE_ARRAY and key == "legal":
				part.text = part.key + _names(value)
			else:
				part.text = part.key + _Json.write(value, nan)
		members.append(part.text)
	if parts.size() > 4 * table.size() + 64:  # as when its keys are ids
		parts.clear()
	return "{" + ",".join(members) + "}"


# Godot's own writer is far quicker, but gets control characters wrong.
static func _names(names: Array) -> String:
	var whole := "".join(names)
	return JSON.stringify(names) if whole == whole.strip_escapes() else _Json.write(names)
