.PHONY: drop-in

drop-in: library
	CC="$(CC)" scripts/link-drop-ins "$(LIBRARY_DIR)/liblacuna.a" $(BUILD)/drop-in
	@find $(BUILD)/drop-in -type f | sort
