extends Control


func _ready() -> void:
	%Continue.disabled = not Purse.has_save()


func _on_new_game_pressed() -> void:
	Purse.begin(%HeroName.text)
	get_tree().change_scene_to_file("res://shop.tscn")


func _on_continue_pressed() -> void:
	Purse.restore()
	get_tree().change_scene_to_file("res://shop.tscn")


func _on_volume_changed(volume: float) -> void:
	AudioServer.set_bus_volume_db(0, linear_to_db(maxf(volume, 0.01)))


func _on_quit_pressed() -> void:
	get_tree().quit()
