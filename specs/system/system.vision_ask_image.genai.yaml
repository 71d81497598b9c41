description: Adds vision_ask_image, for questions on image files.
tools: vision_ask_image
