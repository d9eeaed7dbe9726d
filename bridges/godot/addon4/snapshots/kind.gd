extends RefCounted
# What a snapshot holds of the objects that have one class and one script.

const _Kind = preload("kind.gd")
const _Project = preload("../project.gd")

# The engine's properties that games change in play. Any others would only slow a save.
const PROPERTIES := {
	"Node": ["process_mode"],
	"PathFollow2D": ["progress"],
	"PathFollow3D": ["progress"],
	"CanvasItem": ["visible"],
	"CanvasLayer": ["visible"],
	"Node2D": ["position", "rotation", "scale"],
	"Node3D": ["position", "rotation", "scale", "visible"],
	"CollisionObject2D": ["collision_layer", "collision_mask"],
	"CollisionObject3D": ["collision_layer", "collision_mask"],
	"CollisionShape2D": ["disabled"],
	"CollisionShape3D": ["disabled"],
	"CollisionPolygon2D": ["disabled"],
	"CollisionPolygon3D": ["disabled"],
	"Area2D": ["monitoring", "monitorable"],
	"Area3D": ["monitoring", "monitorable"],
	"CharacterBody2D": ["velocity", "up_direction", "floor_snap_length", "floor_stop_on_slope"],
	"CharacterBody3D": ["velocity", "up_direction", "floor_snap_length", "floor_stop_on_slope"],
	"RigidBody2D": ["freeze", "gravity_scale", "linear_velocity", "angular_velocity"],
	"RigidBody3D": ["freeze", "gravity_scale", "linear_velocity", "angular_velocity"],
	"VehicleBody3D": ["engine_force", "brake", "steering"],
	"RayCast2D": ["enabled", "target_position"],
	"RayCast3D": ["enabled", "target_position"],
	"NavigationAgent2D": ["target_position"],
	"NavigationAgent3D": ["target_position"],
	"VisibleOnScreenNotifier2D": ["metadata/uncheese_on_screen"],
	"VisibleOnScreenNotifier3D": ["metadata/uncheese_on_screen"],
	"Sprite2D": ["flip_h"],
	"AnimatedSprite2D": ["flip_h"],
	"Label": ["text"],
	"Range": ["value"],
	"BaseButton": ["disabled"],
}
const SIGNALS := [
	"area_entered",
	"area_exited",
	"body_entered",
	"body_exited",
	"screen_entered",
	"screen_exited",
	"tree_exiting",
	"tree_exited",
	"pressed",
]
const AWAITED_SIGNALS := ["timeout", "finished", "animation_finished"]
const MOST_NUMBERS := 8  # that a state shows of a nested scene, of which there may be many
const BRIDGE := "res://addons/uncheese/bridge.gd"

static var _known := {}

var properties: Array[StringName] = []
var variables: Array[StringName] = []  # of its script
var stored: Array[StringName] = []  # those that have no getter, so that reading them runs no code
var numbers: Array[StringName] = []  # the first of those that may hold a number or a flag
var own_numbers: Array[StringName] = []  # and the first that are not exported
var references: Array[StringName] = []  # those of the stored that may hold a resource
var signals: Array[StringName] = []  # whose connections a node gets back when it is made anew
var awaited_signals: Array[StringName] = []
var is_scripted := false


static func of(object: Object) -> _Kind:
	var key := [object.get_class(), object if object is Script else object.get_script()]
	if key not in _known:
		_known[key] = _Kind.new(object)
	return _known[key]


func _init(object: Object) -> void:
	for type: String in PROPERTIES:
		if object.is_class(type):
			properties.append_array(PROPERTIES[type])
	if object.is_class("TileMapLayer") and _Project.does("edit_tiles"):
		properties.append(&"tile_map_data")

	var script: Script = object.get_script()
	is_scripted = script != null
	variables = _variables_in(object.get_property_list())
	_sort_variables(object)
	awaited_signals.assign(AWAITED_SIGNALS.filter(object.has_signal))
	for each in script.get_script_signal_list() if script else []:
		awaited_signals.append(each.name)
	signals.assign(awaited_signals + SIGNALS.filter(object.has_signal))

	while script and script.resource_path != BRIDGE:
		script = script.get_base_script()
	for name in _variables_in(script.get_script_property_list()) if script else []:
		variables.erase(name)  # an adapter's own are saved, and the bridge's are not


func _sort_variables(object: Object) -> void:
	stored.assign(variables.filter(func(name): return not object.has_method("@%s_getter" % name)))
	for property in object.get_script().get_script_property_list() if is_scripted else []:
		if property.type <= TYPE_FLOAT and property.name in stored:
			numbers.append(property.name)
			if not property.usage & PROPERTY_USAGE_EDITOR:
				own_numbers.append(property.name)
		var may_be_data: bool = property.type in [TYPE_NIL, TYPE_OBJECT]
		if may_be_data and property.name in stored and not _is_a_node(property["class_name"]):
			references.append(property.name)
	numbers.resize(mini(numbers.size(), MOST_NUMBERS))
	own_numbers.resize(mini(own_numbers.size(), MOST_NUMBERS))


static func _is_a_node(type: StringName) -> bool:
	return ClassDB.class_exists(type) and ClassDB.is_parent_class(type, "Node")


static func _variables_in(property_list: Array[Dictionary]) -> Array[StringName]:
	var names: Array[StringName] = []
	for property in property_list:
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
			names.append(property.name)
	return names
