extends Node2D

@export var shop: Resource

var price := 0
var tool := ""
var luck := 0
var sight := {}
var next_scene := "res://" + "a_long_way/".repeat(8) + "down.tscn"


func _ready() -> void:
	price = shop.parts[0].price
	tool = Hub.tools.pop_back().name
	Hub.chores.pop_back().call()
	Hub.marks.append(2)
	InputMap.add_action("dance")
	assert(get_tree().root.get_children() == [Hub, self])
	luck = Hub.fixed.seed
	get_tree().root.focus_exited.connect(Hub.ring)


func _exit_tree() -> void:
	push_error("only a reset takes the attic down")


func _physics_process(_delta: float) -> void:
	$Hero.velocity.x = Input.get_axis("left", "right") * 1200
	$Hero.move_and_slide()
	var eye: VisibleOnScreenNotifier2D = $Hero/Eye
	var is_seen := eye.is_on_screen()
	sight = {"hero": is_seen, "ahead": $Ahead.is_on_screen(), "behind": $Behind.is_on_screen()}
	if Input.is_action_just_pressed("meddle"):
		_leave_things_behind($Hero)


func _leave_things_behind(hero: Node2D) -> void:
	var shake := func(_share := 0.0): hero.rotation = 0.0
	Hub.rang.connect(Hub.ring, CONNECT_ONE_SHOT)
	get_tree().process_frame.connect(shake)
	Hub.create_tween().set_loops().tween_method(shake, 0.0, 1.0, 1.0)
	Hub.follow(hero)
	var tree := Hub.get_tree()
	tree.create_timer(0.5).timeout.connect(shake)
