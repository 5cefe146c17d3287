quantlens_test(recipe SOURCES RecipeTest.cpp LIBRARIES quantlens_recipe)
