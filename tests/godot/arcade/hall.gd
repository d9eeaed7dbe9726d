extends Node
# One of each thing that a pointer can use.

var price := 5
var was_early := not Log.is_late


func _ready() -> void:
	_button("Buy (5 gold)", Vector2(10, 10)).pressed.connect(_buy)
	_button("Locked", Vector2(10, 50)).disabled = true
	_button("Buried", Vector2(10, 90))
	_put(ColorRect.new(), "Lid", Vector2(0, 85), Vector2(160, 45))
	_button("Outside", Vector2(10, 140)).pressed.connect(_go_outside)
	_button("Attic", Vector2(10, 260)).pressed.connect(_visit_the_attic)
	_button("Quit", Vector2(10, 180)).pressed.connect(get_tree().quit)
	_button("Hint", Vector2(10, 220)).mouse_entered.connect(Log.note.bind("hovered"))
	var slider: HSlider = _put(HSlider.new(), "Volume", Vector2(200, 10), Vector2(150, 30))
	slider.value_changed.connect(func(value): Log.note("volume %d" % value))
	var field: LineEdit = _put(LineEdit.new(), "Name", Vector2(200, 50), Vector2(150, 30))
	field.text_submitted.connect(Log.note)
	var tabs: TabBar = _put(TabBar.new(), "Tabs", Vector2(200, 90), Vector2(200, 30))
	var list: ItemList = _put(ItemList.new(), "List", Vector2(200, 130), Vector2(150, 80))
	var choice: OptionButton = _put(OptionButton.new(), "Mode", Vector2(200, 220), Vector2(150, 30))
	for pair in [["Arms", "Axe", "Easy"], ["Spells", "Bow", "Hard"]]:
		tabs.add_tab(pair[0])
		list.add_item(pair[1])
		choice.add_item(pair[2])
	tabs.tab_changed.connect(func(tab): Log.note("tab %d" % tab))
	list.item_selected.connect(func(item): Log.note("item %d" % item))
	choice.item_selected.connect(func(item): Log.note("mode %d" % item))
	_put(Label.new(), "Score", Vector2(450, 10), Vector2(100, 30)).text = "Score: 1,250"
	_add_chest()
	_add_barrel()


func _unhandled_input(event: InputEvent) -> void:
	if Input.is_action_just_pressed("use"):
		Log.note("used")
	elif event is InputEventMouseButton and event.pressed:
		var what := {MOUSE_BUTTON_WHEEL_UP: "wheel", MOUSE_BUTTON_RIGHT: "right"}
		Log.note("%s at %d" % [what.get(event.button_index, "left"), get_viewport().get_mouse_position().x])


func _buy() -> void:
	price += 5
	get_child(0).text = "Buy (%d gold)" % price
	get_child(0).position.x += 10
	Log.note("bought for %d" % price)


func _go_outside() -> void:
	ResourceLoader.load_threaded_request("res://yard.tscn")
	while ResourceLoader.load_threaded_get_status("res://yard.tscn") != ResourceLoader.THREAD_LOAD_LOADED:
		await get_tree().process_frame
	get_tree().change_scene_to_packed(ResourceLoader.load_threaded_get("res://yard.tscn"))


func _visit_the_attic() -> void:
	var frame := Engine.get_physics_frames()
	ResourceLoader.load_threaded_request("res://attic.tscn")
	while ResourceLoader.load_threaded_get_status("res://attic.tscn") != ResourceLoader.THREAD_LOAD_FAILED:
		await get_tree().physics_frame
	Log.note("no attic after %d frames" % (Engine.get_physics_frames() - frame))


func _add_chest() -> void:
	var shape := CollisionShape2D.new()
	shape.shape = CircleShape2D.new()
	var chest := Area2D.new()
	chest.name = "Chest"
	chest.position = Vector2(600, 400)
	chest.add_child(shape)
	chest.input_event.connect(func(_view, event, _shape): _note_click(event, "chest"))
	add_child(chest)


func _add_barrel() -> void:
	var shape := CollisionShape3D.new()
	shape.shape = SphereShape3D.new()
	var barrel := Area3D.new()
	barrel.name = "Barrel"
	barrel.position = Vector3(2, -3, -10)
	barrel.add_child(shape)
	barrel.input_event.connect(func(_eye, event, _at, _up, _shape): _note_click(event, "barrel"))
	add_child(Camera3D.new())
	add_child(barrel)


func _note_click(event: InputEvent, what: String) -> void:
	if event.is_pressed():
		Log.note(what)


func _button(text: String, at: Vector2) -> Button:
	var button: Button = _put(Button.new(), text.get_slice(" ", 0), at, Vector2(130, 32))
	button.text = text
	return button


func _put(control: Control, called: String, at: Vector2, size: Vector2) -> Control:
	control.name = called
	add_child(control)
	control.position = at
	control.size = size
	return control
