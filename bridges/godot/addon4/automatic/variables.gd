extends RefCounted
# Reads the variables of scripts as a state can show them.

const _Files = preload("../files.gd")
const _Kind = preload("../snapshots/kind.gd")
const MOST_VARIABLES := 60  # of one object
const MOST_ITEMS := 12  # of a dictionary, which otherwise shows only its size
const LONGEST_TEXT := 1024  # which no path of a scene comes near
const PLAIN := [TYPE_BOOL, TYPE_INT, TYPE_VECTOR2, TYPE_VECTOR2I, TYPE_VECTOR3, TYPE_VECTOR3I]


static func of(object: Object, depth := 0) -> Dictionary:
	var values := {}
	for name in _Kind.of(object).variables.slice(0, MOST_VARIABLES):
		var value = object.get(name)
		if typeof(value) > TYPE_INT:
			value = _shown(value, depth)
		if value != null:
			values[String(name)] = value
	return values


# Returns the numbers and flags that play can change: no settings, and nothing that has a getter.
static func own_numbers_of(object: Object, depth := 0) -> Dictionary:
	var values := {}
	var kind := _Kind.of(object)
	for name in kind.numbers if depth else kind.own_numbers:
		var value = object.get(name)
		var type := typeof(value)
		if type == TYPE_BOOL or type == TYPE_INT or (type == TYPE_FLOAT and not is_inf(value)):
			values[String(name)] = value
	for name in [] if depth else kind.references:
		var data = object.get(name)
		var inner := own_numbers_of(data, depth + 1) if _is_data(data) else {}
		if inner:
			values[String(name)] = inner
	return values


# Adds those of the children that are parts of a node, such as its health or its state machine.
static func with_parts(node: Node, is_part: Callable) -> Dictionary:
	var values := of(node)
	for child in node.get_children():
		if child.get_script() and child.owner and is_part.call(child):
			var own := of(child, 1)
			if own:
				values[String(child.name)] = own
	return values


# Whether it is an object that the game has made or copied to work on, such as a hero's stats.
static func _is_data(value: Variant) -> bool:
	if (
		typeof(value) != TYPE_OBJECT
		or not is_instance_valid(value)
		or value is Node
		or value.get_script() == null
	):
		return false
	return not value is Resource or value.resource_path == ""


static func _shown(value, depth: int):
	var type := typeof(value)
	var shown = null
	if type in PLAIN:
		shown = value
	elif type == TYPE_FLOAT:
		shown = null if is_inf(value) else value  # scripts use INF for "never" and "none yet"
	elif type == TYPE_STRING or type == TYPE_STRING_NAME:
		shown = String(value).left(LONGEST_TEXT).replace(_Files.root, "")  # that differs by process
	elif type == TYPE_DICTIONARY and depth < 2 and 0 < value.size() and value.size() <= MOST_ITEMS:
		shown = _items(value, depth)
	elif type >= TYPE_DICTIONARY:
		shown = {"size": value.size()}
	elif type == TYPE_OBJECT and is_instance_valid(value) and value.get_script():
		shown = _object(value, depth)
	return shown


static func _items(dictionary: Dictionary, depth: int) -> Dictionary:
	var items := {"size": dictionary.size()}
	for key in dictionary:
		var item = _shown(dictionary[key], depth + 1)
		if item != null and typeof(key) != TYPE_OBJECT:
			items[str(key)] = item
	return items


static func _object(object: Object, depth: int):
	if object is Node:  # such as the current state of a state machine
		return String(object.name) if object.get_class() == "Node" else null
	var values := of(object, depth + 1) if depth == 0 else {}
	return values if values else null
