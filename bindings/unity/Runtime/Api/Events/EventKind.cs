#nullable enable
using static Keel.Native.NativeMethods;

namespace Keel
{
    /// <summary>
    /// What happened. A game makes its own kinds with <c>EventKind.FirstCustom + n</c>; skip those that you do not
    /// know.
    /// </summary>
    public enum EventKind : uint
    {
        /// <summary>The map was built. After is its number of provinces.</summary>
        ProvincesLoaded = KEEL_EVENT_PROVINCES_LOADED,

        /// <summary>The countries were read from knowledge. After is their number.</summary>
        CountriesLoaded = KEEL_EVENT_COUNTRIES_LOADED,

        /// <summary>The provinces took their starting state. After is the number with an owner.</summary>
        StartingStateLoaded = KEEL_EVENT_STARTING_STATE_LOADED,

        /// <summary>The province has another owner.</summary>
        OwnerChanged = KEEL_EVENT_OWNER_CHANGED,

        /// <summary>The province has another controller.</summary>
        ControllerChanged = KEEL_EVENT_CONTROLLER_CHANGED,

        /// <summary>The province has another development.</summary>
        DevelopmentChanged = KEEL_EVENT_DEVELOPMENT_CHANGED,

        /// <summary>The province has another terrain.</summary>
        TerrainChanged = KEEL_EVENT_TERRAIN_CHANGED,

        /// <summary>The province has other flags.</summary>
        ProvinceFlagsChanged = KEEL_EVENT_PROVINCE_FLAGS_CHANGED,

        /// <summary>A call added the country.</summary>
        CountryAdded = KEEL_EVENT_COUNTRY_ADDED,

        /// <summary>The country has another colour, as 0xRRGGBB.</summary>
        CountryColorChanged = KEEL_EVENT_COUNTRY_COLOUR_CHANGED,

        /// <summary>The country has other flags.</summary>
        CountryFlagsChanged = KEEL_EVENT_COUNTRY_FLAGS_CHANGED,

        /// <summary>The edge was opened (After is 1) or closed (0).</summary>
        EdgeOpenChanged = KEEL_EVENT_EDGE_OPEN_CHANGED,

        /// <summary>The edge has another length, as the bits of a <see cref="Fixed"/>.</summary>
        EdgeLengthChanged = KEEL_EVENT_EDGE_LENGTH_CHANGED,

        /// <summary>An hour began. After is the new date's <see cref="GameDate.Hours"/>.</summary>
        Hour = KEEL_EVENT_HOUR,

        /// <summary>A day began; as <see cref="Hour"/>.</summary>
        Day = KEEL_EVENT_DAY,

        /// <summary>A week began; as <see cref="Hour"/>.</summary>
        Week = KEEL_EVENT_WEEK,

        /// <summary>A month began; as <see cref="Hour"/>.</summary>
        Month = KEEL_EVENT_MONTH,

        /// <summary>A year began; as <see cref="Hour"/>.</summary>
        Year = KEEL_EVENT_YEAR,

        /// <summary>The date was set; as <see cref="Hour"/>.</summary>
        TimeChanged = KEEL_EVENT_TIME_CHANGED,

        /// <summary>
        /// Speed or pause changed. The subject is 1 if now paused, and the values are speeds as the bits of a
        /// <see cref="Fixed"/>.
        /// </summary>
        TimeStateChanged = KEEL_EVENT_TIME_STATE_CHANGED,

        /// <summary>A save was made.</summary>
        GameSaved = KEEL_EVENT_GAME_SAVED,

        /// <summary>A save or the start of a replay was loaded. After counts the accepted losses.</summary>
        GameLoaded = KEEL_EVENT_GAME_LOADED,

        /// <summary>The snapshot in the subject's slot was restored.</summary>
        GameRestored = KEEL_EVENT_GAME_RESTORED,

        /// <summary>The player joined.</summary>
        PlayerJoined = KEEL_EVENT_PLAYER_JOINED,

        /// <summary>The player left.</summary>
        PlayerLeft = KEEL_EVENT_PLAYER_LEFT,

        /// <summary>A game numbers its own kinds from here up.</summary>
        FirstCustom = KEEL_EVENT_FIRST_OF_GAME,
    }
}
