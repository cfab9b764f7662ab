/* Given the Godot extension's DLL and the name of its entry point, loads one and finds the other. */
#include <stdio.h>
#include <windows.h>

int main(int argument_count, char **arguments) {
    HMODULE library = argument_count == 3 ? LoadLibraryA(arguments[1]) : NULL;
    if (library == NULL || GetProcAddress(library, arguments[2]) == NULL) {
        fprintf(stderr, "The extension does not load: error %lu\n", GetLastError());
        return 1;
    }
    puts("The extension loads on Windows.");
    return !FreeLibrary(library);
}
