extends RefCounted
# Turns the variables of scripts into plain data, and back. One is made for each save or load.

# All that is not plain becomes an array that begins with one of these.
enum Tag { KEPT, ARRAY, DICTIONARY, NODE, RESOURCE, GENERATOR, OBJECT, PATH, ORIGINAL }

const _Files = preload("../files.gd")
const _Kind = preload("kind.gd")
const DEEPEST := 8

var lacks_a_node := false
# The objects with a script. Variables name one by its place here, since several may share it.
var objects: Array
# If it is an array, it keeps all that is not plain, so that this process gets the very same back.
var originals = null

var _keys: Dictionary
var _nodes: Dictionary
var _numbers := {}  # of the objects that have been read
var _written := {}  # by their numbers
var _is_written := {}


func _init(keys_by_node: Dictionary, nodes_by_key: Dictionary, saved_objects := []) -> void:
	_keys = keys_by_node
	_nodes = nodes_by_key
	objects = saved_objects


func read(object: Object, names: Array, depth := 0) -> Array:
	var values := []
	for name: StringName in names:
		var value = object.get(name)
		values.append(value if typeof(value) < TYPE_STRING else encode(value, depth))
	return values


# Sets only what differs, since a setter may do more than set.
func write(object: Object, names: Array, values: Array) -> void:
	for index in mini(names.size(), values.size()):
		var now = object.get(names[index])
		var value = (
			values[index] if typeof(values[index]) < TYPE_ARRAY else decode(values[index], now)
		)
		if typeof(value) != typeof(now) or value != now:
			object.set(names[index], value)


func encode(value, depth := 0):
	var type := typeof(value)
	if type == TYPE_STRING and value.begins_with(_Files.root):  # each process has its own
		return [Tag.PATH, value.trim_prefix(_Files.root)]
	if type < TYPE_RID or type > TYPE_ARRAY:
		return value
	if originals == null:
		return _encode_shared(value, type, depth)
	originals.append(value)
	return [Tag.ORIGINAL, originals.size() - 1, _encode_shared(value, type, depth)]


# `now` is what the variable holds. It stays where nothing else can be made.
func decode(coded, now):
	if not coded is Array:
		return coded.duplicate() if typeof(coded) > TYPE_ARRAY else coded
	var value = now
	match coded[0]:
		Tag.ARRAY:
			value = _decode_array(coded[1], now if now is Array else [])
		Tag.DICTIONARY:
			value = _decode_dictionary(coded[1], coded[2], now if now is Dictionary else {})
		Tag.NODE:
			value = _nodes.get(coded[1])
			lacks_a_node = lacks_a_node or value == null
		Tag.RESOURCE:
			value = _resource_at(coded[1], now)
		Tag.GENERATOR:
			value = now if is_instance_valid(now) else RandomNumberGenerator.new()
			value.seed = coded[1]
			value.state = coded[2]
		Tag.OBJECT:
			value = _decode_object(coded[1], now if is_instance_valid(now) else null)
		Tag.PATH:
			value = _Files.root + coded[1]
		Tag.ORIGINAL:
			value = _decode_into(originals[coded[1]], coded[2], now)
	return value


func _encode_shared(value, type: int, depth: int):
	if depth < DEEPEST and type == TYPE_ARRAY:
		return [Tag.ARRAY, _encode_all(value, depth)]
	if depth < DEEPEST and type == TYPE_DICTIONARY:
		return [
			Tag.DICTIONARY, _encode_all(value.keys(), depth), _encode_all(value.values(), depth)
		]
	if depth < DEEPEST and type == TYPE_OBJECT:
		return _encode_object(value, depth) if is_instance_valid(value) else null
	return [Tag.KEPT]


func _encode_all(items: Array, depth: int) -> Array:
	var coded := []
	for item in items:
		coded.append(item if typeof(item) < TYPE_STRING else encode(item, depth + 1))
	return coded


func _encode_object(object: Object, depth: int) -> Array:
	if object is Node:
		return [Tag.NODE, _keys[object]] if object in _keys else [Tag.KEPT]
	if object is RandomNumberGenerator:
		return [Tag.GENERATOR, object.seed, object.state]
	var path: String = object.resource_path if object is Resource else ""
	if object.get_script() == null:
		return [Tag.RESOURCE, path] if path else [Tag.KEPT]
	if object not in _numbers:
		_numbers[object] = objects.size()
		var saved := [object.get_script().resource_path, path]
		objects.append(saved)
		saved.append(read(object, _Kind.of(object).variables, depth + 1))
	return [Tag.OBJECT, _numbers[object]]


# An array or a dictionary is filled again, since other variables may share it.
func _decode_into(original, coded, now):
	if typeof(original) == TYPE_OBJECT and not is_instance_valid(original):
		return decode(coded, now)
	var value = decode(coded, original)
	if typeof(original) not in [TYPE_ARRAY, TYPE_DICTIONARY] or is_same(value, original):
		return value
	if not original.is_read_only():
		original.clear()
		if original is Array:
			original.append_array(value)
		else:
			original.merge(value)
	return original


func _decode_array(items: Array, now: Array) -> Array:
	var array := now.duplicate()  # which keeps its type
	array.resize(items.size())
	for index in items.size():
		array[index] = decode(items[index], array[index])
	return array


func _decode_dictionary(keys: Array, values: Array, now: Dictionary) -> Dictionary:
	var dictionary := now.duplicate()
	dictionary.clear()
	for index in keys.size():
		var key = decode(keys[index], null)
		dictionary[key] = decode(values[index], now.get(key))
	return dictionary


func _decode_object(number: int, now: Object) -> Object:
	if number in _written:
		return _written[number] if _written[number] else now
	var saved: Array = objects[number]
	var object := _resource_at(saved[1], null) if saved[1] else null
	var script: Script = now.get_script() if now else null
	if object == null and script and script.resource_path == saved[0] and now not in _is_written:
		object = now
	if object == null:
		object = _made_by(saved[0])
	_written[number] = object
	if object == null:
		return now
	_is_written[object] = true
	write(object, _Kind.of(object).variables, saved[2])
	return object


# This fails, and so gives null, for an inner class or where _init() takes arguments.
static func _made_by(script_path: String) -> Object:
	return load(script_path).new()


static func _resource_at(path: String, now) -> Object:
	return load(path) if ResourceLoader.has_cached(path) or ResourceLoader.exists(path) else now
