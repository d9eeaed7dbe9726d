extends RefCounted
# Writes replies as JSON. Most of a state is as it was a step ago, so the text of each part is kept.

const _Json = preload("json.gd")
const DEEPEST := 3

var _parts := {}  # by key: a copy of the value, its text, and the parts of that


func write(reply: Dictionary, nan: String) -> String:
	return _table(reply, nan, _parts, 1)


static func _table(table: Dictionary, nan: String, parts: Dictionary, depth: int) -> String:
	var members := PackedStringArray()
	for key in table:
		var value = table[key]
		var part: Array = parts.get_or_add(key, [null, "", {}])
		if part[1] == "" or typeof(value) != typeof(part[0]) or value != part[0]:
			var text: String
			if value is Dictionary and depth < DEEPEST:
				text = _table(value, nan, part[2], depth + 1)
			elif depth == 1 and key == "legal":
				text = _names(value)
			else:
				text = _Json.write(value, nan)
			part[0] = value.duplicate(true) if value is Dictionary or value is Array else value
			part[1] = "" if typeof(value) > TYPE_ARRAY or value is Object else _member(key, text)
			members.append(part[1] if part[1] else _member(key, text))
		else:
			members.append(part[1])
	return "{%s}" % ",".join(members)


static func _member(key: Variant, text: String) -> String:
	return _Json.write(str(key)) + ":" + text


# Godot's own writer is far quicker, but gets control characters wrong.
static func _names(names: Array) -> String:
	var whole := "".join(names)
	return JSON.stringify(names) if whole == whole.strip_escapes() else _Json.write(names)
