"""The parts that every head has, each made to a character's measurements. Paired ones are the left."""
